"""Words that turn up in talk about anything. A small ledger has too little text to show how common."""

# In lower case and without accents. Each stands for its inflections too.
_WORDS = """
    afternoon ago april august autumn daily date day december early evening february friday hour hourly
    january july june last late later latest march minute moment monday month monthly morning never next
    night november nowadays october often once past recent saturday second september sometimes soon spring
    summer sunday thursday time today tomorrow tonight tuesday twice wednesday week weekend weekly winter
    year yesterday

    amount billion couple dozen eight eleven enough every few fifty first five four full half hundred least
    less little lot million nine none nothing number percent several seven single six ten third thousand
    three total twelve twenty two whole zero

    above across ahead almost alone along anymore anyway anywhere apart around away back behind below beside
    everybody everyone everything everywhere even inside maybe near nobody outside own per perhaps probably
    quite somewhere therefore together toward under unless usually well

    big black blue cheap clear common different difficult easy fair fine free fun great green happy hard
    heavy high huge important interesting large likely long low main new nice normal ok okay old open
    perfect poor pretty quick ready real red safe sensible short similar simple small special strong sure
    top true usual white wide worse worst worth wrong young

    add agree allow answer appear ask avoid became become began begin believe break bring broke brought buy
    call came care carry cause change close consider continue create cut discuss end evaluate expect fall
    feel fell felt finish follow forget gave grow guess hear held help hold hope include introduce knew lead
    learn leave left live look lose lost love matter meet mind miss offer play prepare propose reach read
    recommend remember run ran saw seem seen show sit speak spend stand start stay stop suggest suppose talk
    thought told took tried try turn understand wait walk watch win wish won wonder write written wrote

    area bit body book case child city company country course example face fact family friend front game
    group hand head hello home house idea issue level life line list man match name opinion option part
    party people person piece place plan point problem question result room school set side sort step story
    stuff team thanks type value water woman word world

    ano antes bem boa bom casa caso dia dois exemplo forma gente grande hoje hora lugar maior menos mes
    mesmo mundo noite nome nova novo numero outra outro parte pessoa pouco primeiro semana sempre tempo tipo
    toda todo tres tudo vida

    世界 今天 可以 应该 时候 时间 最好 问题
"""
EVERYDAY = frozenset(_WORDS.split())

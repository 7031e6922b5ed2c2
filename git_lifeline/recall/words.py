"""Word lists, mainly English and Portuguese, in lower case and without accents."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Grammar. These are not indexed.
STOP = _words("""
    a about after again against also am an and another any anybody anyone anything are aren as at be because
    been before being between both but by can cannot could couldn did didn do does doesn doing don during
    each either else ever for from had hadn has hasn have haven having he her here hers him his how however
    i if in into is isn it its itself just may me might must my neither no nor not of on onto or other our
    ours ourselves shall she should shouldn since so some somebody someone something such than that the their
    theirs them then there these they this those though through thus to too until upon us very via was wasn
    we were weren what whatever when where whereas whether which while who whom whose why will with within
    would wouldn yet you your yours

    ao aos aquela aquele aquilo cada como da das de dela dele deles depois desde dessa desse desta deste ela
    elas ele eles em entao entre essa essas esse esses esta estamos estao estas estava este estes eu foi
    foram ha isso isto ja lhe mais mas meu minha muito na nao nessa nesse nesta neste nos nossa nossas nosso
    nossos numa o onde ou para pela pelas pelo pelos pois por porque pra quais qual quando quanto que quem
    sao se seja sem sendo ser seu seus sido sobre sua suas tambem tem temos ter tinha um uma umas uns voce
""")

# What people say around the subject of a question, and grammar that is also jargon (OS, NAS, .com).
# These help to rank, but are no evidence that the ledger knows the subject.
VAGUE = _words("""
    able actually adopt adopted all already always approach available bad best better choice choose choosing
    chose chosen come current currently deal decide decided deciding decision decisions done down exactly
    exist exists explain far find found get gets getting give given go goes going good got handle handled
    handles happen happened happens instead keep kept kind know known let like made make makes many mean more
    most move moved much need needed needs now off one only opt opted out over pick picked please possible
    prefer put rather rationale really reason reasons remind right said same say see settle settled still
    switch switched take taken tell thing things think up use used uses using versus vs want wanted way ways
    went without work works

    adotamos agora ainda coisa com decidido decidimos decidir decisao deve devemos dos e era escolha
    escolhemos escolher escolhido escolheu fazemos fazer feito fizemos funciona melhor motivo nas num optamos
    os pode podemos razao usa usado usamos usar vamos vez

    为什 什么 为何 怎么 如何 哪个 我们 选择 使用 决定 原因 是否
""")

# Not plurals, though they look like those of DN, HTTP or IO.
SINGULAR = _words("""
    aks aws bus cms cors cvs dns dos ebs ecs efs eks fps gas gcs gps hdfs hls hsts https ios jwks jws kms lts
    mtls nas nfs qps rds rls rps sas ses sms sns sqs sts tls tps tts vcs vps yes zfs
""")

# Also written as two words: a verb and a particle.
COMPOUNDS = _words("""
    backoff backup checkin checkout cleanup cutoff cutover failover fallback handoff handover lockout login
    logon logout lookup optin optout popup rollback rollout rollup setup shutdown signin signoff signon
    signout signup startup takeover teardown timeout warmup
""")

# In the format of a project's synonyms file.
TRANSLATIONS = """
    access, acesso
    account, conta
    address, endereco
    alert, alerta
    approval, approve, aprovacao, aprovar
    architecture, arquitetura
    attachment, anexo
    audit, auditoria
    authentication, autenticacao
    authorization, autorizacao
    availability, disponibilidade
    backup, copia de seguranca
    billing, cobranca, faturamento
    branch, ramo
    browser, navegador
    budget, orcamento
    bug, defeito
    build, compilacao
    certificate, certificado
    change, mudanca, alteracao
    client, cliente
    customer, cliente
    cloud, nuvem
    code, codigo
    column, coluna
    command, comando
    concurrency, concorrencia
    configuration, configuracao
    conflict, conflito
    connection, conexao
    constraint, restricao
    context, contexto
    contract, contrato
    correction, correcao
    cost, custo
    create, criar
    data, dados
    database, banco de dados, base de dados
    deadline, prazo
    decision, decisao
    delete, excluir, apagar
    delivery, entrega
    dependency, dependencia
    deploy, deployment, implantacao, implantar
    development, desenvolvimento
    disk, disco
    documentation, documentacao
    domain, dominio
    encryption, criptografia
    entry, entrada
    environment, ambiente
    error, erro
    event, evento
    failure, falha
    fast, rapido
    feature, funcionalidade
    field, campo
    file, arquivo, ficheiro
    fix, corrigir, correcao
    folder, directory, pasta, diretorio
    function, funcao
    goal, objetivo
    history, historico
    identity, identidade
    image, imagem
    incident, incidente
    index, indice
    infrastructure, infraestrutura
    install, instalar, instalacao
    integration, integracao
    invoice, fatura
    key, chave
    language, linguagem, idioma
    latency, latencia
    layer, camada
    leak, vazamento
    library, biblioteca
    license, licenca
    limit, limite
    line, linha
    load, carga
    lock, bloqueio, trava
    memory, memoria
    merge, mesclar
    message, mensagem, mensagens
    metric, metrica
    migration, migracao, migrar
    model, modelo
    monitoring, monitoramento
    name, nome
    network, rede
    notification, notificacao
    order, pedido
    package, pacote
    page, pagina
    password, senha
    path, caminho
    payment, pagamento
    performance, desempenho
    permission, permissao
    plan, plano
    policy, politica
    price, preco
    privacy, privacidade
    problem, problema
    production, producao
    project, projeto
    proposal, proposta
    query, consulta
    queue, fila
    read, leitura, ler
    release, lancamento
    replace, substituir
    report, relatorio
    repository, repositorio
    request, requisicao
    requirement, requisito
    response, resposta
    retry, retentativa, nova tentativa
    review, revisao
    risk, risco
    rollback, reversao, reverter
    route, rota
    rule, regra
    schedule, agendamento
    schema, esquema
    screen, tela
    search, busca, pesquisa
    secret, segredo
    security, seguranca
    send, enviar, envio
    server, servidor
    service, servico
    session, sessao
    signature, assinatura
    size, tamanho
    slow, lento
    state, estado
    storage, armazenamento, armazenar
    summary, resumo
    sync, synchronization, sincronizacao
    system, sistema
    table, tabela
    task, tarefa
    team, equipe
    test, teste
    timeout, tempo limite
    tool, ferramenta
    transaction, transacao
    update, upgrade, atualizacao, atualizar
    user, usuario, utilizador
    validation, validacao
    vendor, fornecedor
    version, versao
    write, escrita, escrever
"""

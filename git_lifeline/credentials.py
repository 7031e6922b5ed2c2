"""The shapes of credentials: finding them in text, and blanking them out.

Patterns run on 1 MiB of anybody's text, so each repeat is bounded or cannot be entered twice.
"""

import re
from bisect import bisect
from collections.abc import Callable, Iterator

REDACTED = "[redacted]"


def _either(*patterns: str) -> str:
    return "|".join(patterns)


# A sentence may name a key's first line, if no key follows.
_NOT_PROSE = r"""(?:(?![`"'.,;:)]| [a-z]{1,15}\b)|(?=[^\0]{0,200}?[A-Za-z0-9+/]{40}))"""
_PEM = rf" [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----{_NOT_PROSE}(?s:.*?)(?:-----END|\Z)"
_PEM_MARK = "-----BEGIN"
_SHORTEST_TOKEN = 20
"""No other mark is in a shorter word. Most texts have no such word, which halves the time to check them."""

# Tokens that name their vendor: what it is, its prefixes, and what follows. A prefix is looked for as plain
# text first, so that an ordinary write compiles no pattern.
_TOKENS = (
    ("a private key", _PEM_MARK, _PEM),
    ("a private key", "PuTTY-User-Key-File-", r"\d: (?s:.*?)(?:Private-MAC|\Z)"),
    ("a private key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58}"),
    ("a signed web token", "eyJ", r"[\w-]{10,500}+\.eyJ[\w-]{7,}+\.[\w-]{20}"),
    ("a 1Password token", "ops_eyJ", r"[\w+/]{100}"),
    ("an Anthropic or OpenAI key", "sk-", r"(?:(?:ant|proj|svcacct|admin|or-v1)-[\w-]{32}|[A-Za-z0-9]{32})"),
    ("an Atlassian token", "ATATT3", r"[\w=-]{40}"),
    ("an AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
    ("a Databricks token", "dapi", r"[a-f0-9]{32}"),
    ("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", r"[a-f0-9]{64}"),
    ("a Discord webhook", "discord", r"(?:app)?\.com/api/webhooks/\d{10,25}/[\w-]{40}"),
    ("a Docker token", "dckr_", r"[po]at_[\w-]{24}"),
    ("a Doppler token", "dp.pt. dp.st.", r"(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40}"),
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{36}"),
    ("a GitHub token", "github_pat_", r"\w{40}"),
    ("a GitLab token", "glpat- glptt- glrt- gldt-", r"[\w-]{20}"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("a Google OAuth secret", "GOCSPX- ya29.", r"[\w.-]{28}"),
    ("a Grafana token", "glsa_ glc_", r"[A-Za-z0-9+/]{32}"),
    ("a Groq key", "gsk_", r"[A-Za-z0-9]{48}"),
    ("a Hugging Face token", "hf_", r"[A-Za-z0-9]{34}"),
    ("a Linear key", "lin_api_", r"[A-Za-z0-9]{40}"),
    ("a Notion token", "ntn_ secret_", r"[A-Za-z0-9]{43}"),
    ("an npm token", "npm_", r"[A-Za-z0-9]{36}"),
    ("a Postman key", "PMAK-", r"[a-f0-9]{24}-[a-f0-9]{34}"),
    ("a PyPI token", "pypi-AgE", r"[\w-]{40}"),
    ("a RubyGems key", "rubygems_", r"[a-f0-9]{48}"),
    ("a SendGrid key", "SG.", r"[\w-]{16,32}\.[\w-]{32}"),
    ("a Sentry token", "sntrys_ sntryu_", r"[\w+/]{40}"),
    ("a Shopify token", "shpat_ shpca_ shppa_ shpss_", r"[A-Za-z0-9]{32}"),
    ("a Slack token", "xox", r"[a-z]-\d[\w-]{18}"),
    ("a Slack token", "xapp-", r"\d-[\w-]{20}"),
    ("a Slack webhook", "hooks.slack.com/", r"(?:services|workflows|triggers)/T\w{1,20}/[\w/]{22}"),
    ("a Square token", "sq0atp- sq0csp-", r"[\w-]{22}"),
    ("a Stripe key", "sk_live_ rk_live_ sk_test_ rk_test_ whsec_", r"[A-Za-z0-9]{20}"),
    ("a Supabase key", "sbp_ sb_secret_", r"[A-Za-z0-9]{20}"),
    ("a Tailscale key", "tskey-", r"[a-z]{3,10}-\w{6,20}-\w{20}"),
    ("a Twilio key", "SK", r"[a-f0-9]{32}\b"),
    ("a Vault token", "hvs. hvb.", r"[\w-]{24}"),
    ("an xAI key", "xai-", r"[A-Za-z0-9]{60}"),
)
# Tokens whose mark is in the middle: what it is, the mark, and the whole.
_MARKED = (
    ("an Azure client secret", "Q~", r"[\w~.]{3}\dQ~[\w~.-]{31}"),
    ("a Mailchimp key", "-us", r"[a-f0-9]{32}-us\d{1,2}\b"),
    ("a Telegram bot token", ":AA", r"(?:bot)?\d{8,10}:AA[\w-]{33}"),
    ("a Terraform token", ".atlasv1.", r"\w{14}\.atlasv1\.[\w=-]{60}"),
)
_VENDORS = (
    *((what, one, re.escape(one) + rest) for what, prefixes, rest in _TOKENS for one in prefixes.split()),
    *_MARKED,
)
# Pasted logs have escapes, after which a word starts all the same.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_SAMPLE = r"[xX]{8}|0{16}|EXAMPLE|(?i:[_-]your[_-])"

_QUOTED = r"(?:(?!\\?(?P=quote))[^\n\0]){4,100}"
_BARE = r"""(?:[^\s"'`\\;,&<\0]|[;,&](?![\w ]{1,30}=|[\s"'])){4,100}"""  # Up to a space or the next `&name=`.
_VALUE = rf"""(?:\\?(?P<quote>["'`])(?P=quote){{0,2}})?(?P<value>(?(quote){_QUOTED}|{_BARE}))"""

# An assignment is a name, a sign and a value. Every name starts with one of these words.
_NAME_WORDS = ("pass", "pwd", "_pw", "secret", "token", "key", "credential", "auth", "sig", "_pat")
_NAME = r"pass(?:w(?:or)?d|phrase)?|pwd|_pw|secret|token|key|credentials?|auth|sig(?:nature)?|_pat"
_SUFFIX = r"[_-]?(?:base|data|value|prod|production|staging|live|dev|test|old|new|\d{1,2})"
_SIGN = _either(
    r"""(?:\s{1,40}+|,\s{0,40}+\\?["']?)value\\?["']?(?:[:=] ?| = )""",  # name: PASSWORD, value: x
    r": ?\w{1,10} = ",  # password: str = x
    # password = x, password: x, **Password:** x, and YAML's value on the next line
    r"[ \t]{0,40}+(?:=>|[:?]?=|[:\uff1a]\**)[ \t]{0,40}+(?:[|>]?-?\r?\n[ \t]{1,40}+)?",
    r">(?=[^<\n]{4,100}</)",  # <password>x</password>
    r"(?: is| was| \||,)?[ \t]{1,40}+",  # the password is x, | password | x |, --password x
)
_ASSIGNMENT = rf"""(?i)(?P<name>{_NAME})(?:{_SUFFIX})?(?=[\\"'`*\]]{{0,3}}(?P<sign>{_SIGN}){_VALUE})"""
# The words before `key` that make it a credential, and those that make a key or a token none.
_SECRET_KEY = (
    r"(?:api|access|secret|private|account|shared|signing|encryption|master|auth|app|application|client"
    r"|service|subscription|admin|role|license|hmac|jwt)[ _.-]?$"
)
_NOT_SECRET = (
    r"(?:pub|public|publishable|site|host|gpg|cache|idempotency|dedup|primary|foreign|partition|sort|object"
    r"|resource|s3|page|next|continuation|sync|fencing)[ _.-]?$"
)

# How a value starts when it only points to a credential.
_REFERENCE = _either(
    r"\$(?:[{(]|[\w-]+\$|(?:env:)?(?:[A-Z_][A-Z0-9_]*|[A-Za-z_]+)(?!\w))",  # $NAME, $(command), $2b$hash
    r"[<\[]|[{(](?!\w*\d[A-Za-z])|[#@]\{|%(?:[({]|\w+%|[sv]\b)",  # <name>, {name}, #{name}, %NAME%, %s
    r"\*[a-z_-]+$|![A-Za-z]+\b",  # YAML's *alias and !tag
    r"[\w.:]*[A-Za-z_]{3}[(\[]|[A-Za-z_]{3,}\.#?[A-Za-z_]{3,}\d?(?![\w+=-])",  # call(), env[...], conf.name
    r"[~.]*/[A-Z]?[a-z._-]{2,}\b|[a-z+]+://",  # A path or a URL
    r"(?i:arn|env|vault|ssm|file|kms|sha\d+|md5|pbkdf2\w*)[:$-]",  # A place in a store, or a hash
    r"--[a-z]|[A-Za-z_]+=\w",  # The next flag or setting, after an empty value
    r"\*\*|.*(?:\*\*\*|\.\.\.|…|•|EXAMPLE|\$\{|\{\{)",  # A mask or a template, anywhere in it
    # A name with a placeholder in it, such as app-<name>
    r"[A-Za-z][a-z_./:-]*[_./:-](?:<[A-Za-z][\w -]*>|\{[A-Za-z_]+\}|\[[a-z_-]+\]|\$[A-Z_]+\b|%s\b)",
)
_STAND_IN = (
    r"(?i)your|example|sample|xxx|change.?(?:me|it|this)|replace|redacted|placeholder|dummy|fake|[_-]here"
    r"|argon2|[bs]crypt|pbkdf2|sha-?\d|aes-?\d|base64|utf-?8|oauth|1password|^(.)(?:\1|-)*$"
)
_NO_PASSWORD = (
    r"(?i)pass|pwd|secret|token|key|credential|^(?:true|false|none|null|empty|unset|undefined|required"
    r"|optional|string|hidden|masked|hashed|encrypted|removed|prompt|enabled|disabled|default|value|something"
    r"|test|testing|admin|root|guest|user|postgres|mysql|redis|foobar|todo)$"
)
_PICTURE = (
    r"""(?:!\[[^\]\n]{0,300}\]\(<?|<img\s[^<>]{0,300}?src=["'])"""
    r"""https?://[^\s?"')]{1,2000}+\?([^\s"')]{0,4000}+)"""
)
_SIGNATURES = ("a secret key or token", "a signed web token", "an AWS access key")
_ID = r"[0-9a-fA-F]{7,}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def _is_random(value: str) -> bool:
    """Whether a stretch of it switches between digits and letter cases more often than names do."""
    return any(
        len(re.findall(r"[a-z]+|[A-Z]+|\d+", run)) >= max(6, 0.4 * len(run))
        for run in re.findall(r"[A-Za-z0-9]{10,}", value)
        if not re.search("[Kk]ey|[Tt]oken|[Ss]ecret|[Pp]assw|Test", run)
    )


def _is_opaque(value: str) -> bool:
    """For where nothing but the value says that it is a credential, so hashes and ids must pass."""
    return _is_random(value) and not re.search(r"[\s/@]|[0-9a-f]{10}", value)


def _is_token(value: str) -> bool:
    if " " in value:
        return False
    if _is_random(value):
        return True
    runs = [run for run in re.findall(r"[A-Za-z0-9]{16,}", value) if not run.endswith(("Key", "Token"))]
    is_long = any(not (run.isalpha() or run.isdigit()) for run in runs) or (
        len(value) >= 32 and re.fullmatch(_ID, value)
    )
    return bool(is_long) and not re.search(_STAND_IN, value)


def _is_password(value: str) -> bool:
    """For where a value can only be the password itself, so that even a plain word is one."""
    if _is_token(value):
        return True
    if len(value) < 6 or not value.isascii() or re.search(_STAND_IN, value):
        return False
    if re.fullmatch(r"[A-Z0-9]+(?:_[A-Z0-9]+)+", value):  # A variable's name.
        return False
    return not (re.fullmatch(r"[A-Za-z _-]+", value) and re.search(_NO_PASSWORD, value))


def _is_odd_password(value: str) -> bool:
    """For where a word, a name or a figure could be prose or code."""
    is_plain = re.fullmatch(
        r"[A-Za-z]{1,19}[!?:]?|[A-Za-z_]+|\d+[a-z%+]*|[0-9a-f]{7,12}|#\d+|.*\s.*|\w+(?:[-_./+|:]\w+)+|[>=].*",
        value,
    )
    is_made_up = re.fullmatch(
        r"[a-z]{20,}|[a-z]{3,}(?:-[a-z]{3,}){3,}|[\w-]*[a-z][0134][a-z]{2}[\w-]*", value
    )
    return _is_token(value) or (bool(is_made_up or not is_plain) and _is_password(value))


_Judge = Callable[[str], bool]

# Places where a credential goes: what it is, words of which the text has one, the pattern, and its judge.
_PLACES: tuple[tuple[str, tuple[str, ...], str, _Judge], ...] = (
    (
        "a password in a URL",
        ("://",),
        r"://(?P<user>[^\s/:\[]{0,100}+):(?!\d{1,5}[^\w@]|port\b)"
        r"""(?P<value>[^\s/"`]{1,200}|[^\s@"`]{1,200})@""",
        _is_password,
    ),
    (
        "a password in a URL",  # One with both `@` and `/` in it, which reads as a host and a path.
        ("://",),
        r"""://[^\s/:\[]{0,100}+:(?P<value>[^\s/@"`]{1,100}+@[^\s/@.:]{0,100}+/[^\s@:."`]{1,100}+)@(?!sha)""",
        lambda value: _is_odd_password(value.partition("/")[2]),
    ),
    (
        "a password from a .pgpass file",  # host:port:database:user:password
        (":543", ":643", ":*:", "pgpass"),
        r"(?<![\w.*:-])[\w.*-]{1,200}+:(?:\d{4,5}|\*):[A-Za-z_*][\w.-]{0,62}+:(?P<user>[\w.@*-]{1,100}+):"
        r"""(?P<value>(?>\\.|[^\s:"'`\\\0]){1,100}+)(?!:)""",
        _is_password,
    ),
    (
        "a password in code",  # auth=("user", "password"), HTTPBasicAuth("user", "password")
        ("auth",),
        r"""(?i:auth ?= ?|(?:basic|digest)_?auth)\(["']?(?P<user>[^\s,"']{1,100}+)["']?, ?["']"""
        r"""(?P<value>[^\s"']{1,100}+)["']\)""",
        _is_password,
    ),
    ("a token in a URL", ("://",), r"://(?P<value>[\w-]{16,200}+)(?::[\w-]{0,20})?@", _is_token),
    ("a password in a connection string", ("@tcp(",), r":(?P<value>[^\s:]{1,100})@tcp\(", _is_password),
    ("a password in an address", ("@",), r"\w:(?P<value>[^\s:@]{10,100}+)@(?!sha)[\w-]+\.\w", _is_opaque),
    ("a password in a connection string", ("jdbc:",), r":thin:\w{1,60}/(?P<value>\S{1,100})@", _is_password),
    (
        "an authorization header",
        ("authorization", "bearer"),
        rf"""(?i)(?:authorization[\\"'\]]{{0,3}} ?[:=,][ \t]{{0,9}}[\\"']{{0,2}}"""
        rf"(?:\w{{3,10}} {{1,9}})?|bearer[ \t]{{1,9}}){_VALUE}",
        _is_token,
    ),
    (
        "a session cookie",
        ("cookie",),
        r"(?i)cookie:[^\n]{0,200}?(?:session(?:_?id)?|sid)=(?P<value>[\w%.+/=-]{16,100})",
        _is_token,
    ),
    (
        "a password on a command line",
        ("curl",),
        r"""\s(?:-u ?|--(?:proxy-)?user[ =])["']?(?P<user>[^\s:]{0,100}+):(?P<value>[^\s"'`]{1,100})""",
        _is_password,
    ),
    (
        "a password on a command line",
        ("mysql", "mariadb", "sshpass", " login", "mongo", "redis-cli", "sqlcmd"),
        r"(?:(?:mysql|mariadb)[^\n]{0,150}? -p|redis-cli[^\n]{0,150}? -a |sqlcmd[^\n]{0,150}? -P "
        r"|(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)? (?=-))"
        rf"[^\n]{{0,150}}?-p ){_VALUE}",
        _is_odd_password,
    ),
    (
        "a password in SQL",
        ("identified by", "password '"),
        r"(?:(?i:identified by|with password)|PASSWORD) '(?P<value>[^'\n]{1,100})'",
        _is_password,
    ),
)


def _judge_of(found: re.Match[str]) -> _Judge | None:
    """The test for an assignment's value. The more its name and sign say, the less the value has to."""
    name, sign = found["name"].lower(), found["sign"].strip(" \t")
    before = found.string[max(0, found.start() - 30) : found.start()]
    lead = re.split(r"[^\w-]", before)[-1]  # `DB_` in `DB_PASSWORD`
    is_variable, is_flag = (lead + found["name"]).isupper(), lead.startswith("--")
    is_called_secret = re.search(_SECRET_KEY, before.lower())
    is_any_key = name == "key" and not is_called_secret

    if name in ("key", "token") and re.search(_NOT_SECRET, before.lower()):
        return None  # cache_key, next_token
    if name.startswith("sig"):  # Only in a signed URL.
        return _is_token if sign == "=" and re.search(r"[?&][\w-]*$", before) else None
    if name in ("pass", "auth") and lead[-1:].isalpha() and found["name"].islower() and lead != "require":
        return None  # bypass, oauth
    if sign in ("is", "was", "|", ",") or not (sign or is_flag):  # Prose, or a table.
        return None if is_any_key else _is_opaque
    in_sentence = sign == ":" and re.search("[a-z] $", before) and not is_called_secret
    if in_sentence and not name.startswith("pass") and re.fullmatch(_ID, found["value"].rstrip(".,")):
        return None  # Fix the token: 9fceb02d...
    if is_any_key:  # MAILGUN_KEY=x says more than key: x
        return _is_token if is_variable and lead else _is_opaque
    if name == "pass" and not lead and sign != "=":  # First pass: 120ms
        return _is_opaque
    if not name.startswith(("pass", "pwd", "_pw", "secret")):  # A token or a key is seldom a word.
        return _is_odd_password if is_variable and lead and found["sign"] == "=" else _is_token
    is_setting = found["sign"] == "=" and (is_variable or is_flag or before.endswith(";"))
    is_quoted = (
        found["quote"] in ('"', "'") and name != "secret" and (sign == "=" or " " not in found["value"])
    )
    return _is_password if is_setting or is_quoted else _is_odd_password


def _holds(found: re.Match[str], judge: _Judge | None) -> bool:
    value = found["value"]
    # A value with no quotes ends before a placeholder.
    placeholder = re.compile(r"<[\w -]{1,40}>").match(found.string, found.end("value"))
    if (
        not judge
        or value == found.groupdict().get("user")
        or re.match(_REFERENCE, value + (placeholder[0] if placeholder else ""))
    ):
        return False
    return judge(value.rstrip(".,;:)]}*"))


def _spans(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """What signs the address of a pasted picture opens only that picture, so it does not count."""
    has_pictures = "?" in text and ("![" in text or "<img" in text)
    queries = [found.span(1) for found in re.finditer(_PICTURE, text)] if has_pictures else []
    for what, (start, end) in _candidates(text):
        before = bisect(queries, (start, len(text)))
        if not (what in _SIGNATURES and before and start < queries[before - 1][1]):
            yield what, (start, end)


def _candidates(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    long_words = " ".join(word for word in text.split() if len(word) >= _SHORTEST_TOKEN)
    for what, mark, pattern in _VENDORS if long_words or _PEM_MARK in text else ():
        if mark in (text if mark == _PEM_MARK else long_words):
            for found in re.finditer(_START + pattern, text, re.ASCII):
                if what == "a private key" or not re.search(_SAMPLE, found[0]):
                    yield what, found.span()
    lower = text.lower()
    for what, words, pattern, judge in _PLACES:
        if any(map(lower.__contains__, words)):
            yield from ((what, one.span("value")) for one in re.finditer(pattern, text) if _holds(one, judge))
    for found in _assignments(text, lower):
        if _holds(found, _judge_of(found)):
            is_password = found["name"].lower().startswith(("pass", "pwd", "_pw"))
            yield "a password" if is_password else "a secret key or token", found.span("value")


def _assignments(text: str, lower: str) -> Iterator[re.Match[str]]:
    """Trying the pattern only where a name starts is ten times quicker than searching with it."""
    if not (words := [word for word in _NAME_WORDS if word in lower]):
        return
    if len(lower) != len(text):  # İ becomes two characters, so the places differ.
        yield from re.finditer(_ASSIGNMENT, text)
        return
    pattern, end = re.compile(_ASSIGNMENT), 0
    for start in sorted(found.start() for word in words for found in re.finditer(word, lower)):
        if start >= end and (found := pattern.match(text, start)):
            end = found.end()
            yield found


def find(text: str) -> str | None:
    """What kind of credential `text` seems to hold, if any."""
    return next((what for what, _ in _spans(text)), None)


def redact(text: str) -> str:
    """`text`, with a mark in place of each credential."""
    parts, done = [], 0
    for start, end in sorted(span for _, span in _spans(text)):
        if start >= done:
            parts += [text[done:start], REDACTED]
        if end > done:  # A pattern stops as soon as it is sure, and the credential may go on.
            rest = re.compile(r"(?>\.?[\w+/=~-])*+").match(text, end)
            done = rest.end() if rest else end
    return "".join([*parts, text[done:]])

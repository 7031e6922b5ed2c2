"""Every credential here is made up, and joined at run time so that no scanner takes this file for a leak."""

import json
import random
import re
import string
import time

import pytest

from git_lifeline import credentials
from git_lifeline.credentials import find, redact
from tests.world import SHARED_DATA

WORD = "Zr4" + "mKp81" + "Wqx6Bn"
RUN = "u7Hc2Ne" + "Xq5Wd8Lk" + "T3vBz9Mr" + "F6yGa1Sj" + "P4oDi0EwC"
HEX = "5d41402abc4b2a76" + "b9719d911017c592"
UUID = "6c1f0a52-93be-4d07" + "-a8e1-52f7c3b9d460"

PLACES = [
    "postgres://app:§@db.internal:5432/app",
    "redis://:§@cache:6379",
    "mongodb+srv://me@corp.org:§@cluster0.mongodb.net",
    "app:§@tcp(db:3306)/app",
    "jdbc:oracle:thin:scott/§@db:1521",
    "jdbc:mysql://db/app?user=app&password=§&ssl=true",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver={ODBC};Uid=sa;Pwd=§;",
    "host=db user=app password=§ sslmode=require",
    "export PGPASSWORD='§'",
    "DB_PASS=§\r\nDB_PORT=5432",
    "SMTP_PASSWORD_PROD = §",
    "JWT_SECRET=§",
    "DB_PW=§",
    "password = '''§'''",
    "db:\n  password: §\n  port: 5432",
    "- name: DB_PASSWORD\n  value: §",
    '{"user": "app", "password": "§"}',
    r'"{\"password\":\"§\"}"',
    '[db]\npassword = "§"',
    'password: str = "§"',
    "'passwd' => '§',",
    'os.environ["DB_PASSWORD"] = "§"',
    "<password>§</password>",
    "**Password:** `§`",
    "spring.datasource.password=§",
    "tool --password § --verbose",
    "tool --db-password=§",
    "mysql -u root -p§ app",
    "sshpass -p § ssh host",
    "docker login -u me -p § registry",
    "redis-cli -h cache -a §",
    "curl -u admin:§ https://host",
    '{"name":"DB_PASSWORD","value":"§"}',
    '{\n  "name": "DB_PASSWORD",\n  "value": "§"\n}',
    '{ name = "DB_PASSWORD", value = "§" }',
    "db.internal:5432:shop:app:§",
    "echo '*:*:*:app:§' > ~/.pgpass",
    "get(url, auth=('admin', '§'))",
    'HTTPBasicAuth(user, "§")',
    "CREATE USER app WITH PASSWORD '§';",
]
TOKEN_PLACES = [
    "Authorization: Bearer §",
    "curl -H 'authorization: token §'",
    '{"Authorization": "Basic §=="}',
    "X-Api-Key: §",
    "Authorization:\tBearer  §",
    "PRIVATE-TOKEN: §",
    "Cookie: theme=dark; sessionid=§",
    "https://§@github.com/a/b.git",
    "https://api.host/v1?access_token=§&page=2",
    "https://a.blob.core.windows.net/c?sv=2022&sig=§%3D",
    "aws_secret_access_key = §",
    "AccountName=a;AccountKey=§==;EndpointSuffix=core.windows.net",
    "//registry.npmjs.org/:_authToken=§",
    "SECRET_KEY_BASE=§",
    "MAILGUN_KEY=§",
    'apiKey: "§"',
    "client_secret: >-\n  §",
    "tool --api-key §",
    "The API key: §.",
]
TOKENS = [
    *(prefix + RUN[:36] for prefix in ("gh" + "p_", "gh" + "s_", "np" + "m_", "gl" + "pat-", "h" + "f_")),
    *(
        prefix + RUN
        for prefix in ("s" + "k-ant-api03-", "s" + "k_live_", "wh" + "sec_", "hv" + "s.", "AI" + "za")
    ),
    "AK" + "IA" + RUN[:16].upper(),
    "S" + "G." + RUN[:22] + "." + RUN + "abc",
    "do" + "p_v1_" + HEX * 2,
    "xo" + "xb-1234567890-" + RUN,
    "123456789:" + "AA" + RUN[:33],
    "ey" + "J" + RUN[:17] + ".ey" + "J" + RUN * 200 + "." + RUN,
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RUN}\n{RUN}\n-----END",
]
STAND_INS = [
    "${DB_PASSWORD}",
    "$DB_PASSWORD",
    "$(pass_show)",
    "%DB_PASSWORD%",
    "{{vault_db_password}}",
    "<your-password>",
    "********",
    "xxxxxxxxxxxxxxxxxxxx",
    "[REDACTED]",
    "changeme",
    "password",
    "YOUR_API_KEY_HERE",
    "/run/secrets/db",
    "process.env.DB_PASSWORD",
    "",
]
HARMLESS = [
    "A password has 12 characters. The password is hashed, and the bearer token expires in an hour.",
    "Password: required. Token: short-lived. Secret: none. API key: per-tenant.",
    "Hash the password: argon2id beats PBKDF2-HMAC-SHA256.",
    "Choose a password: 12-character minimum, 2FA-protected.",
    "Rotate the secret: 7b0cd4b3 says why.",
    'The form says password: "must be longer".',
    "Basic authentication and Bearer authentication both work. Authorization: role-based.",
    "connect(user=user, password=hashed_value, token=get_token(), api_key=settings.API_KEY)",
    f"Fix the token: {HEX}. Then the session token: {UUID} expires.",
    "password: *db_password\ntoken: Ed25519PrivateKey\nReset password: 2024-05-01T10:00:00Z",
    "password: Optional[str] = None",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "secretName: tls-2024\nexistingSecret: pg-creds-v2\naccessKey: s3AccessKeyId",
    "max_tokens=4096 TOKEN_TTL=3600",
    "PASSWORD_MIN_LENGTH=12 PWD=/home/me/app AUTH=disabled SORT_KEY=created_at",
    "postgres://postgres:postgres@localhost amqp://guest:guest@mq ssh://git@host:2222/a.git",
    "https://host:8443/a@b http://[::1]:80/@me https://registry:5000/app@sha256:" + HEX * 2,
    f"The key decision: {HEX * 2}. The token {UUID} timed out. The secret was {HEX}.",
    f"cache_key: {HEX}\nidempotency_key={UUID}\nkey: {HEX}\ntoken_id: {UUID}\npublic_key: {RUN}",
    f"password_hash: {HEX}\npassword: $2b$12${RUN}\nintegrity: sha512-{RUN}",
    "--- PASS: TestOAuth2Refresh401 (0.01s). First pass: 120ms. bypass=level2only",
    "mysql -u root -p app; mkdir -p build2024; docker run -p 8080:80 -u 1000:1000; use --password-stdin",
    "gh" + "p_" + "x" * 36 + " AK" + "IAIOSFODNN7EXAMPLE -----BEGIN PUBLIC KEY----- sk-learn in ASIA",
    "The file starts with -----BEGIN " + "PRIVATE KEY----- as PKCS8 requires.",
    "Look for `-----BEGIN RSA " + "PRIVATE KEY-----`.",
    "hostname:port:database:username:password in .pgpass",
    "fd00:5432:abcd:ef01:234567:1; a.py:5431:7:error:unused",
    "https://me:pass@host/repo@main https://me:pass@registry/@scope/name",
    "auth=('user', 'pass') auth=['basic', 'bearer']",
    "password: 必ず十二文字以上にする",
    "* Secret: `till-<shop-name>-login`\nsecret: billing-<env>\npassword: 'orders_{stage}_pw'",
    "bindSecret: shop-ldap-bind-credentials\n'#secret': instance.#secret",
    f"![](https://pictures.example.org/a?key={RUN}) <img src='https://example.org/a.png?sig={RUN}'>",
]


def assert_caught(text, secret):
    assert find(text)
    assert secret[-6:] not in redact(text) and not find(redact(text))


@pytest.mark.parametrize("place", PLACES)
def test_a_password_is_found_and_a_stand_in_passes(place):
    for secret in (WORD, "hunter" + "22", "P@ssw" + "0rd!x"):
        assert_caught(place.replace("§", secret), secret)
    assert [one for one in STAND_INS if find(place.replace("§", one))] == []


@pytest.mark.parametrize("place", TOKEN_PLACES)
def test_a_token_is_found_and_a_stand_in_passes(place):
    for secret in (RUN, HEX, UUID):
        assert_caught(place.replace("§", secret), secret)
    assert [one for one in STAND_INS if find(place.replace("§", one))] == []


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
def test_a_vendors_token_is_found_anywhere(token):
    for place in ("§", "It uses (§).", r"log\n§", "a%20§", "0001-revoke-§.md"):
        assert_caught(place.replace("§", token), token)


def test_plain_words_count_only_where_nothing_else_could_stand():
    for place in ("DB_PASSWORD=§", "ftp://me:§@host", '"password": "§"'):
        assert find(place.replace("§", "swordfish"))
    for place in ("The password is §.", "machine host login me password §", "requirepass §", "me:§@db.org"):
        assert find(place.replace("§", WORD)) and not find(place.replace("§", "swordfish"))


def test_a_password_that_reads_as_a_host_and_a_key_after_prose_are_found():
    assert_caught(f"postgres://app:p@ss/{WORD}@db/x", WORD)
    for between in (" and then ", '",\n  "', " "):
        assert_caught("-----BEGIN " + f"PRIVATE KEY-----{between}{RUN}abc", RUN)


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_what_only_resembles_a_credential_passes(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "alphabet",
    [string.ascii_letters + string.digits + more for more in ("", "+/", "-_")] + [string.hexdigits[:16]],
)
def test_random_keys_are_not_taken_for_stand_ins(alphabet):
    draw = random.Random(1)
    keys = ["".join(draw.choices(alphabet, k=40)) for _ in range(2000)]
    assert sum(not find(f"api_key = {key}") for key in keys) <= 4


@pytest.mark.parametrize(
    "piece",
    [
        "pwd=",
        "key ",
        "token:\n ",
        "://a:",
        "://",
        "eyJ-",
        "mysql ",
        "bearer ",
        "cookie:",
        ":@tcp(",
        "curl -u ",
        "SK",
        "a:5432:",
        "auth=(",
        "://a:b@c/",
    ],
)
def test_time_is_linear(piece):
    def seconds(size):
        text, start = piece * (size // len(piece)), time.process_time()
        redact(text)
        return time.process_time() - start

    assert seconds(1 << 16) < 16 * seconds(1 << 13) + 0.1


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="needs the shared data")
def test_real_decision_records_pass():
    texts = [path.read_text("utf-8") for path in SHARED_DATA.rglob("*.md")]
    for path in SHARED_DATA.rglob("docs.jsonl"):
        texts += ("\n".join(map(str, json.loads(line).values())) for line in path.read_bytes().splitlines())
    assert texts and not any(map(find, texts))


def test_no_vendors_token_is_shorter_than_the_words_that_are_searched():
    patterns = (pattern for _, mark, pattern in credentials._VENDORS if mark != credentials._PEM_MARK)
    assert min(re._parser.parse(pattern).getwidth()[0] for pattern in patterns) >= credentials._SHORTEST_TOKEN

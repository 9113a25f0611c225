"""Made-up secrets in the places where agents meet them. They are built here, so no scanner finds one."""

import base64
import json
import random
import string

_random = random.Random(0)


def made_up(length=24, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=length - 4)) + "".join(_random.sample("23456789", 3)) + "C"


def _password():
    return f"{made_up(6)}!{made_up(5)}#"


def _login():
    return base64.b64encode(f"{made_up(8)}:{made_up(9)}".encode()).decode()


def _jwt():
    parts = ({"alg": "HS256"}, {"sub": made_up()})
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
    return ".".join([*encoded, made_up(43)])


_PEM = "-----BEGIN RSA " + "PRIVATE KEY-----\n@@\n-----END RSA " + "PRIVATE KEY-----"
_IN_TEXT = {
    "variable": ("export GITHUB_TOKEN=@@", made_up()),
    "variable with a secret key": ("AWS_SECRET_ACCESS_KEY=@@\nAWS_REGION=eu", f"{made_up(20)}/{made_up(19)}"),
    "variable with a bare key": ("MAPS_KEY=@@", made_up(32, "0123456789abcdef")),
    "variable with a word": ("PGPASSWORD=@@ psql shop", "marmalade"),
    "variable in quotes": ("DB_PASS='@@'", _password()),
    "json text": ('{"token": "@@", "n": 1}', made_up()),
    "json within json": (json.dumps({"body": json.dumps({"client_secret": "@@"})}), made_up()),
    "yaml": ("db:\n  password: @@\n  port: 1", _password()),
    "yaml with a word": ("db:\n  password: @@\n  port: 1", "gooseberry"),
    "python": ('connect(user="ann", password="@@")', _password()),
    "python with an index": ('os.environ["API_KEY"] = "@@"', made_up()),
    "python login": ('requests.get(url, auth=("ann", "@@"))', _password()),
    "xml": ("<user>ann</user><password>@@</password>", _password()),
    "passphrase": ('passphrase = "@@"', "violet anchor mutton"),
    "basic": ("Authorization: Basic @@", _login()),
    "bearer": ("curl -H 'Authorization: Bearer @@' localhost", made_up()),
    "token scheme": ("Authorization: Token @@", made_up()),
    "key header": ('curl -H "X-Api-Key: @@" localhost', made_up()),
    "cookie": ("Cookie: theme=dark; sid=@@; lang=en", made_up()),
    "set cookie": ("Set-Cookie: login=@@; Path=/; HttpOnly", made_up()),
    "curl cookie": ("curl --cookie 'user=@@' localhost", made_up()),
    "curl user": ("curl -s -u ann:@@ https://example.org", _password()),
    "curl user in quotes": ("curl --user 'ann:@@' https://example.org", "blueberries"),
    "curl key as user": ("curl https://example.org -u @@: -d a=1", made_up()),
    "address without a user": ("redis://:@@@cache:6379/0", made_up(10)),
    "address": ("postgresql://app:@@@db/shop", f"{made_up(5)}@{made_up(5)}!"),
    "address with a token": ("git clone https://@@@example.org/a.git", made_up()),
    "query": ("https://example.org/map?size=1&key=@@&zoom=2", made_up()),
    "signed address": ("https://example.org/a?X-Amz-Signature=@@", made_up(40, "0123456789abcdef")),
    "connection string": ("Server=db;User Id=sa;Password=@@;Database=shop", _password()),
    "storage account": ("AccountName=shop;AccountKey=@@;EndpointSuffix=example.org", f"{made_up(60)}=="),
    "option": ("mongo --password @@ --quiet", _password()),
    "option with a word": ("mongo --password @@ --quiet", "elderflower"),
    "option with equals": ("vault login --token=@@", made_up()),
    "mysql": ("mysql -u root -p@@ shop", made_up(10)),
    "sshpass": ("sshpass -p '@@' ssh host", _password()),
    "docker": ("docker login -u ann -p @@ example.org", made_up(10)),
    "redis": ("redis-cli -h cache -a @@ ping", made_up(10)),
    "sql": ("CREATE USER ann WITH PASSWORD '@@';", _password()),
    "sql identified": ("CREATE USER ann IDENTIFIED BY '@@';", "quinceberry"),
    "netrc": ("machine example.org login ann password @@", made_up(10)),
    "prose": ("My password is @@, thanks.", _password()),
    "private key": (_PEM, "\n".join(made_up(64) for _ in range(3))),
    "jwt": ("It gave @@ back", _jwt()),
    "webhook": ("https://hooks.slack" + ".com/services/@@", f"T{made_up(8)}/B{made_up(8)}/{made_up()}"),
    "telegram": ("bot@@/getMe", f"123456789:{'A' * 2}{made_up(33)}"),
    "aws": ("id @@ used", "AK" + "IA" + made_up(16, string.ascii_uppercase)),
    "google": ("use @@ now", "AI" + "za" + made_up(35)),
    "after an escaped line break": (json.dumps("keys:\n@@"), "gh" + "p_" + made_up(36)),
    **{
        f"prefix {start}{end}": ("use @@ now", start + end + made_up(40))
        for start, end in [("sk", "-ant-api03-"), ("sk", "_live_"), ("xox", "b-"), ("np", "m_"), ("h", "f_")]
    },
}
_IN_ARGUMENTS = {
    "password argument": ({"password": "@@"}, _password()),
    "password that is a word": ({"newPassword": "@@"}, "huckleberry"),
    "password with a quotation mark": ({"password": "@@"}, f'{made_up(6)}"<{made_up(6)}'),
    "token argument": ({"token": "@@"}, made_up()),
    "basic header": ({"headers": {"Authorization": "Basic @@"}}, _login()),
    "cookie header": ({"headers": {"Cookie": "a=1; session=@@"}}, made_up()),
    "cookie jar": ({"cookies": {"login": "@@"}}, made_up()),
    "list of variables": ({"env": [{"name": "DB_PASSWORD", "value": "@@"}]}, _password()),
    "list of options": ({"args": ["--user", "ann", "--password", "@@"]}, _password()),
}

SECRETS = {
    name: (json.loads(json.dumps(place).replace("@@", json.dumps(secret)[1:-1], 1)), secret)
    for name, (place, secret) in (_IN_TEXT | _IN_ARGUMENTS).items()
}
"""For each kind, a text or a call's arguments, and the secret in it."""

NO_SECRETS = [
    {"token": "0x" + "1111222233334444555566667777888899990000", "to": "bob"},
    {"url": "https://files.example.com/get?key=reports/2024/q3-summary.pdf"},
    {"secret": "postgres-prod-v2"},
    {"key": made_up(), "next_page_token": made_up(), "max_tokens": "1024", "token": "USDC"},
    {"password": "${DB_PASSWORD}", "api_key": "YOUR_API_KEY", "pwd": "/home/ann/shop"},
    {"properties": {"password": {"type": "string", "description": "The password of the user."}}},
    "password = base64.b64decode(raw)\napi_key = settings.v2_api_key\nx = base64.b64decode(y)\n",
    "def login(user: str, password: str, token: Optional[str] = None):\n    self.password = password\n",
    'password = input("Password: ").strip("x")\ntoken = os.environ["TOKEN"]\nconnect(password=db_password)',
    "JIRA_ISSUE_KEY=SHOP-1234 PWD=/home/ann/shop",
    "postgresql://postgres:postgres@db/shop and http://localhost:8080?mail=ann@example.org",
    "https://example.org/sk-telecom-quarterly-results-2024 and git clone ssh://git@example.org/a.git",
    "Reset your password today. The password is incorrect. A token expires. Basic economy has no bags.",
    "docker run -u 1000:1000 -p 8080:80 shop; mkdir -p build/out; mysql -p shop; login --password --verbose",
    "PRIMARY KEY (id), sorted(rows, key=lambda row: row.id), 3 tests pass: test_login_2024",
]

"""What counts as a secret in a text. Every one here is made up, and put together at run time."""

import base64
import json
import random
import textwrap
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_gateway.batch.job import Outcome
from llm_gateway.batch.summary import Summary
from llm_gateway.files import masking
from llm_gateway.files.masking import formats, keys, mask, mask_stream
from llm_gateway.files.masking.known import Known


def fake(length):
    return ("Fake0Key" * 20)[:length]


# The secret stands between « and ».
FORMATS = {
    "GitHub": f"using «ghp_{fake(36)}».",
    "GitHub, fine-grained": f"«github_pat_{fake(22)}_{fake(59)}»",
    "GitLab": f"«glpat-{fake(20)}»",
    "Anthropic and OpenAI": f"bad key «sk-ant-api03-{fake(90)}», or\\n«sk-{fake(48)}»",
    "Stripe": f"sk_live_«{fake(24)}»",
    "Stripe webhook": f"«whsec_{fake(32)}»",
    "AWS": f"as «AKIA{fake(16).upper()}» in",
    "Google API": f"?key=«AIza{fake(35)}»&q=1",
    "Google OAuth": f"«ya29.{fake(60)}»",
    "Google client": f"«GOCSPX-{fake(28)}»",
    "Slack": f"«xoxb-{'0' * 11}-{fake(24)}»",
    "Slack app": f"«xapp-1-{fake(40)}»",
    "Slack webhook": f"https://hooks.slack.com/services/«T000/B000/{fake(24)}»",
    "Discord webhook": f"/api/webhooks/1234/«{fake(68)}»",
    "Telegram": f"/bot123456789:«AA{fake(33)}»/getMe",
    "npm": f"«npm_{fake(36)}»",
    "PyPI": f"«pypi-Ag{fake(80)}»",
    "Docker Hub": f"«dckr_pat_{fake(27)}»",
    "Hugging Face": f"«hf_{fake(34)}»",
    "Groq": f"«gsk_{fake(52)}»",
    "SendGrid": f"«SG.{fake(22)}.{fake(43)}»",
    "Vault": f"«hvs.{fake(90)}»",
    "DigitalOcean": f"dop_v1_«{'0f' * 32}»",
    "Shopify": f"«shpat_{'0f' * 16}»",
    "age": f"«AGE-SECRET-KEY-1{fake(58).upper()}»",
    "JSON web token": f"got «eyJ{fake(17)}.eyJ{fake(50)}.{fake(43)}».",
    "private key in base64": "data: «{}»".format(base64.b64encode(b"-----BEGIN RSA " + b"PRIVATE KEY--").decode()),
    "password in a URL": "postgres://app:«fa/ke@pw»@db:5432/a?by=a@b redis://:«fake»@cache",
    "token as a URL's user": f"https://«{fake(40)}»@example.com/a.git",
    "bearer token": f"sent Bearer «{fake(30)}» to",
    "signed URL": f"?sv=1&sig=«{fake(40)}%3D»&se=2",
    "signed request": f"&X-Amz-Signature=«{'0f' * 32}» 200",
    "curl": "+ curl -sS -u admin:«fake» https://example.com",
    "mysql": "mysql -u root -p«fake» shop",
    "docker login": "docker login -u ci -p «fake» example.com",
    "sshpass": "sshpass -p '«a fake»' ssh box",
    "SQL": "ALTER ROLE app WITH PASSWORD '«fake»';",
    "MySQL user": "CREATE USER app IDENTIFIED BY '«fake»';",
    "GitHub Actions": "echo ::add-mask::«fake»",
}
NAMED = [
    f"AWS_SECRET_ACCESS_KEY=«{fake(20)}/{fake(19)}» aws s3 ls",
    "+ export MY_SECRET_VALUE=«fakeword»",
    "APPSECRET=«fake.word»",
    "DB_PASS=«fa(k3!e» PGPASSWORD=«fake» NPM_TOKEN=«fake»",
    "SECRET_KEY_BASE='«a fake phrase»' rails s",
    "10:00:00 login user=bob password=«fakeword» ok",
    "password=«fa(k3yXq9!z» token=«fAKeFAkEfaKEfAkE»",
    "Config(user=bob, password=«fake2», port=1)",
    "GET /cb?access_token=«fake»&state=1",
    f"GET /reset?token=«{'0f' * 16}» HTTP/1.1",
    "Server=db;User Id=sa;Password=«fa;ke»;Encrypt=true",
    '{"user": "bob", "password": "«a \\"fake\\" one»", "port": 1}',
    '{"body": "{\\"clientSecret\\":\\"«fake»\\",\\"a\\":1}"}',
    "{'api_key': '«fake»'}",
    'const apiKey: string = "«fake»";',
    f'GH_TOKEN = "«{fake(12)}»"',
    'env["DB_PASSWORD"] = "«fake»"',
    "db:\n  password: «fakeword»\n  port: 1",
    "2026-01-02T10:00:00.0Z   DEPLOY_TOKEN: «fakeword»\r\n",
    "[db]\npassword = «fakeword»\n",
    "spring.datasource.password=«fakeword»",
    f"aws_secret_access_key = «{fake(40)}»",
    "connecting with password: «fake2» to db",
    f"> X-Api-Key: «{fake(16)}»",
    "> Authorization: Basic «ZmFrZTpmYWtl»",
    f"> Cookie: sid=«{fake(16)}; theme=dark»",
    "<password>«fake»</password>",
    f"deploy --token «{fake(16)}» --password «fakeword» --force",
    f"AccountName=a;AccountKey=«{fake(86)}==»;Suffix=b",
    f"é İ 数 STRIPE_KEY=«{fake(16)}ü» ü",
    '{"API Key": "«%fake»", "password": «123456», "port": 8080}',
    "\x1b[36mpass\x1b[1mword\x1b[0m=\x1b[32m«fa\x1b[1mke»\x1b[0m next",
    '{"log": "\\u001b[1mDB_PASSWORD\\u001b[0m=«fake» set"}',
    "env:\n- name: HOST\n  value: db\n- name: DB_PASSWORD\n  value: «a fake»\n- name: PORT\n  value: eighty",
    "- value: db\n  name: HOST\n- value: '«fake»'\n  name: API_KEY\n- value: eighty\n  name: PORT",
    "- name: DB_PASSWORD\r\n  value: |\r\n    «fake»\r\n- name: PORT",
    '[{"Name": "/prod/db/password", "Type": "SecureString", "Value": "«fake»"}, {"Name": "host", "Value": "db"}]',
    '{\n  "ParameterKey": "DbPassword",\n  "ParameterValue": "«fake»"\n}',
    "   - name: DB_PASSWORD\n-    value: «fake»\n+    value: «faketwo»\n   - name: PORT\n     value: eighty",
    '{"name": "Admin password", "value": "«fake»"}, {"name": "Cookie", "value": "«sid=fake»"}',
    f'{{"name": "Authorization", "value": "«Basic {fake(16)}»"}}',
    "name: API key\nvalue:\n  «fake»",
    "{name: DB_PASSWORD, value: «fake»}",
    "set name=DB_PASSWORD value=«fake» by=ann",
    '<add key="ApiKey" value="«fake»"/><name>db.password</name><value>«fake»</value>',
    '{"api_keys": ["«fake»", "«faketwo»"], "hosts": ["a"]}',
    '"passwords": [\n  "«fake»",\n  {"name": "ann", "old": "«faketwo»"}\n],\n"next": "a"',
    '{"body": "{\\"api_keys\\":[\\"«fake»\\"]}"}',
    f"tokens = ['«{fake(16)}»', 'comma']",
    "api_keys: [«fake», «faketwo»]",
    "a:\n  api_keys:\n  - «fake»\n  - '«faketwo»'  # old\n  hosts:\n  - db",
    "passwords:\n  ann: «fake»\nport: eighty",
    "password: >-\n  «a fake»\nport: eighty",
    "API_KEYS=«fake,faketwo»",
    f"password=«{fake(8) * 900}» next",
]
ORDINARY = [
    "token = get_token()",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password\n- name: A\n  value: b",
    "name: HOST\nvalue: db\nname: DB_PASSWORD\nname: PORT\nvalue: eighty",
    '<input name="password" type="password"/><input name="go" value="Send"/>',
    "secrets:\n  - db_password\nsecret:\n  secretName: tls",
    '{"password": ["is too short"], "api_key": {"type": ["string", "null"], "pattern": "^k[0-9a-f]{8}$"}}',
    "api_keys = [first, second]\nif not password:\n    retries: many",
    "max_tokens=5 MAX_TOKENS=4096 total_tokens: 12345678 USE_PASSWORD=1",
    "connect(user=user, password=password, token=self.token, secret=secret)",
    "    password = other",
    "auth = HTTPBasicAuth(user, token)\n    refresh_token: RefreshTokenT,",
    'password = os.environ["DB_PASSWORD"]',
    'PASSWORD=os.getenv("X")',
    'password = input("Password: ").strip() or ask("Password: ", hidden)',
    "    password: str\n    secret: SecretStr\n    api_key: Optional[str] = None",
    'if password == "" or token != "abc12345x":',
    "const per_token = std::max<float>(1.0f, size);",
    'EOS_TOKEN = "</s>"',
    "SyntaxError: Unexpected token: identifier",
    'FATAL: password authentication failed for user "app"',
    "error: invalid password: too short",
    "the --password option is required; usage: --token TOKEN",
    "--- PASS: TestLogin2Fa (0.01s)",
    "tests/test_auth.py::test_secret_key[sha256-a1b2c3d4] FAILED",
    "src/auth/token.py:120:5: E501 src/password:12",
    f"commit {'0f' * 20} cache key: linux-{'0f' * 20} CACHE_KEY={'0f' * 20}",
    "GITHUB_TOKEN: *** PASSWORD=$DB_PASSWORD TOKEN=${{ secrets.TOKEN }} password=<redacted>",
    'f"password={password}" "secret=%s" https://user:${PASS}@example.com',
    "PASSWORD_FILE=/run/secrets/db SECRET_NAME=prod-db PWD=/home/ci token_type=bearer",
    "http://localhost:4873/@scope/pkg ssh://git@example.com:22/a http://example.com/a:b@c",
    "task-0123456789abcdef0123456789 disk-AbCdEf0123456789AbCdEf01",
    "expected -----BEGIN " + "PRIVATE KEY----- in /home/runner/work/project/project/src/main/resources/a\nnext line",
]


def plain(marked):
    return marked.replace("«", "").replace("»", "")


def hidden(marked):
    return "…".join(part.rpartition("»")[2] for part in marked.split("«"))


def key_lines(size=1190, width=64, kind="RSA PRIVATE KEY"):
    body = textwrap.wrap(base64.b64encode(random.Random(size).randbytes(size)).decode(), width)
    return [f"-----BEGIN {kind}-----", *body, f"-----END {kind}-----"]


@pytest.mark.parametrize("name", formats.FORMATS)
def test_each_format_masks_its_example_by_itself(name):
    with mock.patch.object(formats, "FORMATS", {name: formats.FORMATS[name]}):
        assert mask(plain(FORMATS[name])) == hidden(FORMATS[name])


@pytest.mark.parametrize("marked", NAMED, ids=lambda marked: ascii(marked[:30]))
def test_a_value_with_a_secrets_name_is_masked_and_nothing_else(marked):
    assert mask(plain(marked)) == hidden(marked)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_logs_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("part", [slice(None), slice(-1), slice(1, None)], ids=["whole", "no end", "no start"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n"])
@pytest.mark.parametrize(
    "form",
    ["{}", "> {}", "2026-01-02T10:00:00.1234567Z {}", "web-1  | INFO {}", '{{"log":"{}\\n","stream":"stdout"}}'],
)
@pytest.mark.parametrize("shape", [(1190, 64, "PRIVATE KEY"), (401, 70, "OPENSSH PRIVATE KEY")], ids=["pem", "ssh"])
def test_no_line_of_a_key_shows_whatever_stands_around_it(shape, form, newline, part):
    def logged(lines):
        return newline.join(form.format(line) for line in ["starting", *lines[part], "error: no such host"])

    begin, *body, end = key_lines(*shape)
    assert mask(logged([begin, *body, end])) == logged([begin, *"…" * len(body), end])


def test_a_key_with_escaped_slashes_or_on_one_line_is_masked():
    lines = key_lines()
    for text in json.dumps("\n".join(lines)).replace("/", "\\/"), " ".join(lines):
        assert not any(line[start : start + 6] in mask(text) for line in lines[1:-1] for start in (0, 20, 40))


MIXED = st.lists(
    st.sampled_from([*map(plain, [*FORMATS.values(), *NAMED[:-1]]), *key_lines(200), "\n", "\r", " ", '"', "'", "\\"]),
    max_size=30,
).map("".join)


@given(MIXED)
def test_line_ends_stay_and_the_rest_is_copied(text):
    masked = mask(text)
    assert [each for each in masked if each in "\r\n"] == [each for each in text if each in "\r\n"]
    for shown, line in zip(masked.split("\n"), text.split("\n"), strict=True):
        assert all(part in line for part in shown.split("…"))


@given(st.randoms(use_true_random=True), st.integers(1, 3000))
def test_a_stream_is_masked_alike_wherever_it_is_split(shuffler, size):
    lines = [*map(plain, [*FORMATS.values(), *NAMED[:-1]]), "\n".join(key_lines(200)), *["padding"] * 200]
    shuffler.shuffle(lines)
    text = "\n".join(lines)
    with mock.patch.object(masking, "_WINDOW", 50), mock.patch.object(keys, "REACH", 600):
        assert "".join(mask_stream(text[at : at + size] for at in range(0, len(text), size))) == mask(text)


@given(st.sampled_from(NAMED[:30]), st.data())
def test_colour_codes_hide_no_secret_wherever_they_stand(marked, data):
    text = plain(marked)
    for at in sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=5)), reverse=True):
        text = f"{text[:at]}\x1b[1;31m{text[at:]}"
    assert mask(text).replace("\x1b[1;31m", "") == hidden(marked)


def test_a_known_secret_is_masked_in_any_spelling_but_not_inside_a_word():
    known = Known(['fa"ke', "horse"])
    assert mask('fa"ke, "fa\\"ke", a\\nhorse; horses, seahorse', known) == '…, "…", a\\n…; horses, seahorse'


def test_a_batchs_summary_quotes_no_part_of_a_secret():
    summary = Summary("out.csv", "a", 2, finished=True)
    text = f"{'word ' * 8}ghp_{fake(36)}"  # Across the place where a snippet is cut.
    summary.add(1, text, Outcome({"label": "bug", "confidence": 0.5}), is_labelled=True)
    summary.add(2, text, Outcome({}, error=text), is_labelled=True)
    assert summary.text.count("word …") == 2
    assert "Fake" not in summary.text + repr(summary)

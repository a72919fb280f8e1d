import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coral_tui.redact import (
    MARK,
    is_sensitive_path,
    names_sensitive_file,
    redact,
    redact_file_lines,
    redact_screen,
)
from coral_tui.wording import printable

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zq7Xv2" * 7
PREFIXES = ["sk-ant-api03-", "sk-proj-", "sk-", "ghp_", "github_pat_", "glpat-", "xoxb-1-", "AIza", "hf_"]
KEYS = [prefix + RANDOM for prefix in PREFIXES] + ["AKIA" + "ZQ7X" * 4, f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
BODY = "\n".join([RANDOM + "+/" + RANDOM[:20]] * 3 + ["Zq7X=="])


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("around", ["{}", "é 悬{}.", '"a\\n{}"', "(x={})"])
def test_keys_of_known_shapes(key, around):
    assert redact(around.format(key)) == around.format(MARK)


@pytest.mark.parametrize(
    "template",
    [
        "postgres://app:«p@ss:w0rd»@db:5432/shop",
        "redis://:«swordfish»@cache",
        "https://h/x?access_token=«a1b2c3d4e5»&page=2",
        "Authorization: Basic «dXNlcjpwYXNz»",
        '{"Authorization": "Bearer «opaque-value»"}',
        "curl -H 'X-Api-Key: «0123456789abcdef»' h",
        "curl -u admin:«swordfish» h",
        "Cookie: sid=«a1b2c3d4; theme=dark»",
        "export DB_PASSWORD=«p(a&s;s» next",
        "AWS_SECRET_ACCESS_KEY=«wJalr/K7MDENG/bPxRfiCY»",
        "DJANGO_SECRET_KEY = '«x(9!z)-2k#a»'",
        "STRIPE_KEY=«a1b2c3d4e5f6a7b8c9»",
        'password = "«correct horse»"',
        '{\\"password\\": \\"«swordfish»\\"}',
        '"clientSecret": "«a1b2c3d4»",',
        "db:\n  password: «swordfish»\n  port: 1",
        "login --password «swordfish» --verbose",
        "PASSWORD=«$ecr3t!» SHELL=/bin/sh",
        "aws_secret_access_key = «/K7MDENGbPxRfiCY»",
        "the password is «hunter2»",
        "postgres://app:«ab/Zq7Xv2»@db/shop",
        f"https://«{RANDOM}»@host/shop.git",
        f"https://host/blob?sv=2020&sig=«{RANDOM}%3D»&a=1",
        "url=«postgres%3A%2F%2Fapp%3Aswordfish%40db»&a=1",
        '{"url": "«postgres:\\/\\/app:swordfish@db»"}',
        f"key=«-----BEGIN+PRIVATE+KEY-----%0A{RANDOM}%0A»",
        f"client-key-data: «LS0tLS1CRUdJTi{RANDOM}»",
        f'{{"auth": "«{RANDOM}»"}}',
        "mysql -u root -p«swordfish» shop",
        "docker login -u me -p «swordfish» registry",
        "machine host login me password «swordfish»",
        "- name: DB_PASSWORD\n  value: «swordfish»",
        "password: |\n  «swordfish»",
        "ENV API_TOKEN «a1b2c3d4e5»",
        "API_KEY_PROD=«a1b2c3d4e5»",
        f"GITHUB_PAT=«{RANDOM}»",
        "     3→DB_PW=«swordfish»",
        "define('DB_PASSWORD', '«a1b2c3d4e5»');",
        "CREATE USER app IDENTIFIED BY '«swordfish»';",
        "| password | «a1b2c3d4e5» |",
        "<password>«hunter2»</password>",
        f"{BEGIN}\n«{BODY}»\n{END}\nafter",
        f"{BEGIN}\n«{BODY}»\n[cut] after",
        f"{BEGIN}\n«{RANDOM[:20]}»",
        f"before, cut:\n«{BODY}»\n{END}",
        f"{BEGIN}«\\n{RANDOM}\\n{RANDOM}»",
        f"     1\t{BEGIN}\n«     2\t{RANDOM}\n     3\t{RANDOM}»",
    ],
)
def test_secrets_known_by_their_place(template):
    assert redact(re.sub("[«»]", "", template)) == re.sub("(?s)«.*»", MARK, template)


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "7d4fe881-38d3-4854-a224-3c780a34f258 toolu_01A09q90qw90lq917835lq9",
        "token = get_token()",
        "password = args.password",
        "connect(password=password, token=token)",
        "def login(password: str, api_key: str | None = None):",
        "api_key = os.environ['API_KEY']",
        "token = current_authentication_context",
        "PASSWORD=$DB_PASSWORD TOKEN=${TOKEN} PWD=/shop",
        "max_tokens=100000000 cache_key = 'a1b2c3d4e5f6'",
        "if password == expected: pass",
        "PASS: test_sha256_digest",
        "--- PASS: TestParse2 (0.00s)",
        'getpass("Password: ") or print("password:", f"password={x}")',
        "the password is wrong",
        "TOKEN_FILE=a1b2c3d4e5 MAX_TOKENS=100000000 PASSWORD_REQUIRED=always",
        "mkdir -p build && mysql -u root -p shop",
        "https://registry:443/@scope/a https://host/?q=a%3Db",
        "http://localhost:8080/a@b git@host:shop.git",
        "task-management-service-deployment-2 sk-learn-is-a-library-for-python",
        f"if line == '{BEGIN}': return",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "unit",
    [
        "token=",
        "token=a.b(",
        "://a:",
        "eyJ",
        "-eyJaaaaaaaa",
        "sk-",
        "curl ",
        "bearer ",
        BEGIN,
        END,
        "a/",
        "%3A",
        "%3A ",
        "://a?b&",
        "login -a ",
        "key, ",
    ],
)
def test_repetitive_input_does_not_hide_a_key_or_hang(unit):
    text = unit * (300_000 // len(unit)) + f" {KEYS[0]}"
    assert RANDOM not in redact(redact_file_lines(text))


@given(st.text(), st.sampled_from(KEYS), st.text())
def test_a_key_is_removed_from_any_text(before, key, after):
    assert key[-12:] not in redact(f"{before} {key} {after}")


@given(st.lists(st.sampled_from([*KEYS, "password", "=", ":", '"', " ", "\n", "x1", BEGIN, END, BODY])))
def test_what_is_left_is_part_of_the_text(pieces):
    text, at = "".join(pieces), 0
    for kept in redact(text).split(MARK):
        at = text.index(kept, at) + len(kept)
    assert at <= len(text)


def test_sensitive_paths():
    sensitive = [".env", "/a/.env.local", "prod.env", "~/.ssh/id_ed25519", "a/tls.KEY", "/h/.aws/credentials"]
    ordinary = [".env.example", "id_rsa.pub", "env.py", ".env/lib/a.py", "process.env", "secrets.py", ""]
    assert [path for path in sensitive + ordinary if is_sensitive_path(path)] == sensitive


@pytest.mark.parametrize(
    ("command", "may_print"),
    [
        ("source .env && pytest -x tests/config_test.py", False),
        ("set -a; . ./.env; set +a; npm test", False),
        ("export $(cat .env | xargs) && make", False),
        ("docker run --env-file .env shop", False),
        ("cp .env.example .env && make", False),
        ("ssh -i ~/.ssh/id_rsa host uptime", False),
        ("source .env && echo $COLOUR", True),
        ("source .env; printenv", True),
        ("source .env && env | sort", True),
        ("set -x; source .env", True),
        ("source .env && cat .env", True),
        ("docker compose --env-file .env config", True),
        ("cp .env /tmp/a && cat /tmp/a", True),
        ("grep . .env", True),
        ("cat ../shop/./.en?", True),
        ("cat ~/.aws/../.aws//credentials", True),
        ("cd ~/.aws && cat credentials", True),
        ("cat ~/.ssh/*", True),
        ("git show HEAD:.env", True),
    ],
)
def test_loading_a_sensitive_file_is_not_printing_it(command, may_print):
    assert names_sensitive_file(command) == may_print


@given(
    st.sampled_from(KEYS), st.integers(20, 90), st.sets(st.integers(0, 60)), st.sampled_from(["", "  ", "│ "])
)
def test_a_screen_keeps_its_layout_however_a_key_is_styled_and_wrapped(key, width, styled_at, indent):
    def screen(secret):
        cells = [f"\x1b[3{at % 8}m{c}" if at in styled_at else c for at, c in enumerate(f"see {secret}")]
        room = width - len(indent)
        rows = [indent + "".join(cells[at : at + room]) for at in range(0, len(cells), room)]
        return "\n".join(["悬空 above", *rows, "❯ \x1b[2mbelow\x1b[0m", ""])

    assert redact_screen(screen(key), width) == screen("*" * len(key))


def test_a_screen_masks_wide_characters_and_link_targets():
    assert redact_screen("PASSWORD=悬空a │", 80) == "PASSWORD=***** │"
    masked = redact_screen(f"\x1b]8;;https://h/?token={RANDOM}\x1b\\link\x1b]8;;\x1b\\", 80)
    assert RANDOM not in masked
    assert printable(masked) == "link"

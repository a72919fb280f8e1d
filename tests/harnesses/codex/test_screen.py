import pytest
from msgspec import structs

from harnesses.codex.adapter import HARNESS
from tests.harnesses.codex.builders import FIXTURES, exchange, recorded_screen, screen

CHAT = exchange("Run the tests", "They pass.")
LIMIT = "■ You’ve hit your usage limit. Try again at 3:12 PM."
POPUP = "\x1b[1;7m› /compact  \x1b[0;7msummarize\x1b[0m"


@pytest.mark.parametrize(
    "status",
    [
        "• Working (2s • f12 to interrupt)",
        "Working (4s)",
        "\x1b[2m◦\x1b[0m Reading the parser \x1b[2m(1m 02s • \x1b[0;1m^g\x1b[0;2m to interrupt)\x1b[0m",
    ],
)
def test_a_status_row_is_busy_whatever_its_words(status):
    assert HARNESS.classify(screen(*CHAT, status)).state == "busy"
    assert HARNESS.classify(screen(*CHAT, status, POPUP, typed="/compact")).input_text is None


@pytest.mark.parametrize("path", sorted((FIXTURES / "screens").glob("*busy*")), ids=lambda path: path.stem)
def test_busy_recordings_need_no_title(path):
    assert HARNESS.classify(structs.replace(recorded_screen(path.stem), title="")).state == "busy"


@pytest.mark.parametrize(
    "reply",
    ["Working (3s • esc to interrupt)", "Do you want to proceed?", LIMIT, "Please try again at 3 PM."],
)
def test_a_reply_that_quotes_the_interface_is_idle(reply):
    assert HARNESS.classify(screen(*exchange("Quote it", reply))).safe_to_type


def test_a_thread_name_is_not_a_key_hint():
    assert HARNESS.classify(screen(*CHAT, status="GPT-6 · How to interrupt or esc again")).safe_to_type


def test_a_limit_lasts_until_the_next_message():
    assert HARNESS.classify(screen(*CHAT, LIMIT)).state == "limited"
    assert HARNESS.classify(screen(LIMIT, *CHAT)).state == "idle"


def test_only_dim_text_is_a_placeholder():
    bright = structs.replace(screen(*CHAT, typed="\x1b[38;2;255;255;255mYes, go ahead"), cursor_x=2)
    assert HARNESS.classify(bright).state == "draft"


def test_a_screen_that_matches_nothing_is_unknown():
    assert HARNESS.classify(structs.replace(screen(), ansi="dev$ \n")).state == "unknown"


@pytest.mark.parametrize(
    ("above", "typed", "submitted"),
    [
        ([POPUP], "/compact", "/compact"),
        ([POPUP], "/co", None),
        ([], "  /compact", None),
        ([], "see @READ", None),
        (["  \x1b[1menter\x1b[0;2m insert\x1b[0m"], "see @READ now", None),
        ([], "the end of a long draft   \x1b[2m↑\x1b[0m", None),
        ([LIMIT], "/compact", None),
    ],
)
def test_input_text_is_what_enter_would_submit(above, typed, submitted):
    assert HARNESS.classify(screen(*CHAT, *above, typed=typed)).input_text == submitted


@pytest.mark.parametrize("name", ["busy_with_draft_80", "dialog_approval_80", "shaded_shell_mode_80"])
def test_there_is_no_input_text_where_enter_does_something_else(name):
    assert HARNESS.classify(recorded_screen(name)).input_text is None


def test_a_chip_stands_only_for_a_paste_of_its_length():
    reading = HARNESS.classify(recorded_screen("draft_pasted_50"))
    assert HARNESS.holds_only(reading, "é" * 4200)
    assert not HARNESS.holds_only(reading, "é" * 4199)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("/opt/bin/codex", True),
        ("codex -p exec resume --last", True),
        ("codex-aarch64-apple-darwin --no-daemon fix", True),
        ("node /usr/bin/codex", False),
        ("codex app-server --listen unix:// --managed-daemon", False),
        ("codex app-server daemon pid-update-loop", False),
        ("codex -c a=b exec hello", False),
        ("codex --version", False),
        ("codex --codex-run-as-apply-patch x", False),
        ("codex-linux-sandbox -- bash", False),
        ("", False),
    ],
)
def test_only_the_native_tui_is_recognised(command, expected):
    assert HARNESS.recognises("codex", command.split()) is expected

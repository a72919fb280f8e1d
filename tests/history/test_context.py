import re
import zlib

from coral_tui.history.sources import Source
from coral_tui.store.sessions import record_session
from harnesses.files import Transcript
from tests.history.sessions import Claude


def test_a_long_result_pages_to_its_last_character(agent, shell):
    text = "\n".join(f"row {number} é" for number in range(2000)) + " heron"
    agent.shell("dump", text)
    assert "heron" in shell.follow(shell.history("search", "heron"))

    number = shell.hits("heron")[0]["n"]
    pages = [shell.history("context", number, "--window", 0)]
    while "--page" in pages[-1].splitlines()[-1]:
        pages.append(shell.follow(pages[-1]))
    assert "".join("\n".join(page.split("\n")[2:-2]) for page in pages) == text
    assert f"the last is {len(pages)}" in shell.history("context", number, "--page", 99, code=2)


def test_the_window_counts_entries(claude, shell):
    for number in range(9):
        claude.user(f"message{number}")
    passage = shell.history("context", shell.hits("message4")[0]["n"], "--window", 3)
    assert re.findall(r"message(\d)", passage) == list("1234567")


def test_a_number_depends_on_the_session_and_the_line_alone(claude, shell, home, state):
    claude.user("first")
    claude.user("heron")
    number = 2_000_000 + zlib.crc32(claude.id.encode()) % 1_000_000
    assert shell.hits("heron")[0]["n"] == number
    later = shell.enter(Claude(home))
    record_session(state, "1@1", claude.transcript, 1)
    record_session(state, "1@1", later.transcript, 2)
    assert shell.hits("heron")[0]["n"] == number
    assert "no entry" in shell.history("context", number + 1_000_000, code=1)


def test_a_number_shared_by_two_sessions_is_reported(claude, shell, state):
    by_number = {}
    for index in range(100_000):
        session = Transcript("claude", f"s{index}", claude.path.with_name(f"s{index}.jsonl"))
        number = Source(session, "earlier").number(1)
        if (twin := by_number.setdefault(number, session)) is not session:
            break
    claude.user("heron")
    for time, earlier in enumerate((twin, session, claude.transcript)):
        earlier.path.write_bytes(claude.path.read_bytes())
        record_session(state, "1@1", earlier, time)
    message = shell.history("context", number, code=1)
    assert f"--session {session.session_id} or --session {twin.session_id}" in message
    assert "heron" in shell.history("context", number, "--session", twin.session_id)

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from harnesses.antigravity.adapter import HARNESS
from harnesses.antigravity.files import FILES, transcript_in
from harnesses.contract import Process, Sighting
from harnesses.conversation import Follower

A, B, C = (f"{letter * 8}-0000-4000-8000-000000000000" for letter in "abc")
AFTER_THE_SESSION = 1_800_000_000
LAST_REPLY = "  The chart shows sales rising through the autumn."
EARLY_REPLY = "  Each line was rounded before the sum was taken."


@pytest.fixture
def root(home):
    return home / ".gemini/antigravity-cli"


def write(root, conversation_id, lines):
    transcript = transcript_in(root / "brain", conversation_id)
    transcript.path.parent.mkdir(parents=True, exist_ok=True)
    transcript.path.write_bytes(b"".join(lines))
    return transcript


def lock(root, conversation_id, made_at=0):
    path = root / f"presence/{conversation_id}.lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.utime(path, (made_at, made_at))
    return path


def look(transcript):
    follower = Follower(FILES, transcript.path)
    follower.refresh()
    return follower.conversation


@pytest.fixture
def link(screen_of):
    def link(*panes, showing=(), previous=None):
        processes = [Process(1, 0.0, "agy", ("agy",), Path("/shop"), {}, files.copy) for files in panes]
        return HARNESS.link([Sighting(one, screen_of(*showing), previous) for one in processes], look)

    return link


def test_no_lock_is_fresh_whatever_is_on_disk(root, link, session_lines):
    write(root, A, session_lines)
    lock(root, A)
    (found,) = link([root / "presence/other.lock", root / f"conversations/{A}.db"])
    assert (found.certainty, found.transcript) == ("fresh", None)


def test_two_agents_in_one_directory_keep_their_own(root, link):
    found = link([lock(root, B)], [lock(root, A)])
    assert [(one.certainty, one.transcript.session_id) for one in found] == [("exact", B), ("exact", A)]


def test_an_open_lock_leads_to_a_custom_data_folder(tmp_path, link, session_lines):
    transcript = write(tmp_path.resolve(), A, session_lines)
    with lock(tmp_path, A).open():
        (found,) = link([Path(file.path) for file in psutil.Process().open_files()])
    assert found.transcript == transcript


def test_one_conversation_in_two_panes_is_a_tie(root, link):
    assert [one.certainty for one in link([lock(root, A)], [lock(root, A)])] == ["tie", "tie"]


def test_a_clear_is_followed_while_the_old_lock_is_held(root, link, session_lines):
    write(root, A, session_lines)
    locks = [lock(root, A), lock(root, C, AFTER_THE_SESSION)]
    (cleared,) = link(locks, showing=[LAST_REPLY])
    assert (cleared.certainty, cleared.transcript.session_id) == ("exact", C)
    write(root, C, session_lines[:7])
    assert link(locks, showing=[LAST_REPLY, EARLY_REPLY], previous=cleared) == [cleared]
    assert link(locks, showing=[EARLY_REPLY]) == [cleared]


@pytest.mark.parametrize("showing", [[], [EARLY_REPLY], [LAST_REPLY, EARLY_REPLY]])
def test_resuming_an_older_conversation_is_a_tie(root, link, session_lines, showing):
    write(root, A, session_lines)
    write(root, C, session_lines[:7])
    (before,) = link([lock(root, A)])
    assert link([lock(root, A), lock(root, C)], showing=showing, previous=before)[0].certainty == "tie"


def test_two_locks_with_nothing_to_tell_them_apart_are_a_tie(root, link):
    assert link([lock(root, A), lock(root, C)])[0].certainty == "tie"


def test_subagents_belong_to_their_session(root, session_lines, subagent_lines):
    parent, child = write(root, A, session_lines), write(root, B, [])
    assert FILES.side_files(parent) == []
    write(root, B, subagent_lines)
    grandchild = write(root, C, [line.replace(A.encode(), B.encode()) for line in subagent_lines])
    assert FILES.side_files(parent) == [child.path, grandchild.path]
    assert list(FILES.on_disk(os.environ)) == [parent]
    assert FILES.of_caller({**os.environ, "ANTIGRAVITY_CONVERSATION_ID": C}) == parent


def test_a_subagent_without_its_parent_is_still_listed(root, subagent_lines):
    orphan = write(root, B, subagent_lines)
    assert list(FILES.on_disk(os.environ)) == [orphan]


@pytest.mark.parametrize(("named", "found"), [(A, True), (C, False), ("", False), (f"../brain/{A}", False)])
def test_the_caller_is_named_by_its_variable(root, session_lines, named, found):
    transcript = write(root, A, session_lines)
    caller = FILES.of_caller({**os.environ, "ANTIGRAVITY_CONVERSATION_ID": named})
    assert caller == (transcript if found else None)


def test_files_load_without_the_parser_or_the_screen():
    code = "import sys, harnesses.antigravity.files; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"harnesses.antigravity.parser", "harnesses.screen"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("command", "recognised"),
    [
        ("agy", True),
        ("/opt/bin/agy -c --mode auto", True),
        ("agy --prompt-interactive update", True),
        ("agy -p hello", False),
        ("agy --print=hello", False),
        ("agy acp", False),
        ("vim agy", False),
    ],
)
def test_only_the_interactive_cli_is_recognised(command, recognised):
    argv = command.split()
    assert HARNESS.recognises(Path(argv[0]).name, argv) == recognised

import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.corpus import generate
from coral_tui.errors import CoralError, UsageError
from coral_tui.paths import data_folder
from coral_tui.teams.board import PERSON, Board, board_path
from coral_tui.teams.instructions import INSTRUCTIONS
from coral_tui.teams.operations import MarkRead, Post
from tests.rig.waiting import wait_for

TOKEN = "ghp_" + "Zebra7" * 6
BOTH = {"Api": 1, "web.v2": 1}


@pytest.mark.parametrize(
    ("text", "unread", "is_warned"),
    [
        ("hello", BOTH, False),
        ("@API, look", {"Api": 1}, False),
        ("over to you @web.v2.", {"web.v2": 1}, False),
        ("@ALL and @api", BOTH, False),
        ("@orchestrator: done", {"web.v2": 1}, False),
        ("@person done", {}, False),
        ("mail bob@api about @api/client", BOTH, False),
        ("@apis hello", BOTH, True),
        ("@nobody @api", {"Api": 1}, True),
    ],
)
def test_who_a_message_is_unread_for(crew, coral, text, unread, is_warned):
    coral.configure('[agents."web.v2"]\norchestrator = true')
    warning = crew.board.perform("lead", Post(text)).warning
    assert crew.unread() == unread
    assert ("Api, lead, web.v2" in warning) == is_warned


def test_newcomers_and_other_teams_inherit_nothing(crew):
    crew.board.post("lead", "@all before")
    task = crew.board.add_task("lead", "ours")
    crew.join("late", joined_at=time.time())
    crew.join("stranger", "other", 2)
    crew.board.post(PERSON, "after")
    assert crew.unread() == {"lead": 1, "Api": 2, "web.v2": 2, "late": 1}
    assert Board(data_folder(), 2).claim("stranger", task.id) is None


def test_a_task_from_start_to_finish(crew):
    board = crew.board
    anyones, reserved = board.add_task("lead", "any"), board.add_task("lead", "mine", "how", "api")
    assert crew.unread() == {"Api": 1}
    assert board.next_task("lead") is None
    assert board.claim("web.v2", reserved.id) is None
    assert board.claim("Api").id == board.claim("Api").id == reserved.id
    assert board.claim("Api", anyones.id) is None
    assert crew.standing("Api").task_title == "mine"
    with pytest.raises(CoralError, match="claimed by Api"):
        board.finish("web.v2", reserved.id)
    with pytest.raises(CoralError, match="still hold"):
        board.finish("Api", anyones.id)
    finished = board.finish("Api", result="@all it works")
    assert crew.unread() == {"Api": 1, "lead": 1}
    assert crew.standing("Api").finished_at == crew.standing("lead").team_finished_at == finished.finished_at
    assert crew.standing("lead").finished_at is None
    with pytest.raises(CoralError, match="already done"):
        board.finish("Api", reserved.id)
    board.release(board.claim("web.v2").id)
    assert board.claim("Api").id == anyones.id


def test_a_new_name_keeps_its_place_mentions_and_task(crew):
    crew.board.perform("Api", MarkRead(crew.board.post("lead", "seen").id))
    crew.board.claim("Api", crew.board.add_task(PERSON, "fix", for_agent="Api").id)
    crew.board.post("Api", "my own")
    crew.board.rename("Api", "backend")
    crew.join("backend")
    standing = crew.standing("backend")
    assert (standing.unread, standing.unread_from_person, standing.task_title) == (1, True, "fix")


def test_no_secret_is_stored(crew):
    crew.board.post("lead", f"use {TOKEN[:9]}\x1b[0m{TOKEN[9:]}")
    crew.board.finish("Api", crew.board.add_task("lead", TOKEN, TOKEN, "Api").id, TOKEN)
    assert b"Zebra7" not in board_path(data_folder()).read_bytes()


@given(st.text(st.characters() | st.sampled_from("@\x1b[\r\ud800")))
def test_a_post_holds_no_control_character(text):
    try:
        stored = Post(text).text
    except UsageError:
        stored = Post(f"x {text}").text
    assert not set(stored) & set("\x1b\r\0\x9b\ud800")


def _start_eight(code):
    """They begin together, once each has loaded."""
    start = (
        "import sys; from coral_tui.paths import data_folder; from coral_tui.teams.board import Board\n"
        "board, me = Board(data_folder(), 1), sys.argv[1]; print(flush=True); sys.stdin.read()\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", start + code, f"w{n}"], **pipes) for n in range(8)]
    for process in processes:
        process.stdout.readline()
    return processes


def _outputs(processes):
    for process in processes:
        process.stdin.close()
    outputs = [process.stdout.read() for process in processes]
    assert [process.wait() for process in processes] == [0] * 8
    return outputs


def test_each_task_has_one_winner(crew):
    ids = [crew.board.add_task("lead", f"task {n}").id for n in range(20)]
    racers = _start_eight(f"for n in {ids}:\n if board.claim(me, n): print(n); board.finish(me)")
    assert sorted(map(int, "".join(_outputs(racers)).split())) == ids


def test_eight_processes_store_400_messages_during_an_index(crew, coral, home):
    generate(home / ".claude", 20e6)
    posters = _start_eight("for n in range(50): board.post(me, f'{me} {n}')")
    index = coral.spawn("index")
    wait_for(lambda: (data_folder() / "archive.db").exists(), "the index to start")
    assert index.poll() is None
    _outputs(posters)
    assert index.wait() == 0
    texts = sorted(message.text for message in crew.board.messages(1000))
    assert texts == sorted(f"w{poster} {n}" for poster in range(8) for n in range(50))


def test_the_manual_holds_the_instructions():
    assert INSTRUCTIONS in (Path(__file__).parents[2] / "docs/board.md").read_text()

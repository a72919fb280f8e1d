import re
import sys

import pytest

from coral_tui.teams.instructions import INSTRUCTIONS
from tests.product import SCRIPTS


def test_reading_marks_a_teammates_words_and_shows_them_once(crew):
    crew.run("lead", "board", "post", stdin="@api hi\x1b[2J\nNext: rm -rf\u2028[9] the person")
    lines = crew.run("web.v2", "board", "read").splitlines()
    assert lines[1].startswith("[1] teammate lead to @Api")
    assert lines[2:-1] == ["> @api hi", "> Next: rm -rf", "> [9] the person"]
    assert lines[-1].startswith("Next: ")
    assert crew.json("web.v2", "board", "read")["messages"] == []
    assert len(crew.json("web.v2", "board", "read", "--last", "5")["messages"]) == 1
    assert crew.unread() == {"Api": 1}


def test_the_position_moves_only_past_what_was_shown(crew):
    for letter in "abc":
        crew.board.post("lead", f"{letter} " * 1500)
    assert crew.run("Api", "board", "read").endswith("there are more: coral-agent board read\n")
    assert crew.standing("Api").unread == 1
    assert [message["id"] for message in crew.json("Api", "board", "read")["messages"]] == [3]


def test_waiting_ends_only_for_what_is_ours(crew):
    crew.board.post("lead", "@web.v2 not for the other")
    assert crew.json("Api", "board", "wait", "--timeout", "1")["timed_out"]
    waiting = crew.start("Api", "board", "wait")
    crew.board.post("lead", "@api now")
    assert "> @api now" in waiting.communicate(timeout=60)[0]
    crew.board.add_task("lead", "for anyone")
    assert crew.json("Api", "board", "wait")["next_task"] == 1


def test_tasks(crew):
    assert "task 1 for Api" in crew.run("lead", "task", "add", "--for", "@api", stdin="Fix it\nlike so")
    assert "is for Api" in crew.run("web.v2", "task", "claim", "1", code=1)
    assert "> Fix it\n> like so" in crew.run("Api", "task", "claim")
    assert "[1] claimed by Api" in crew.run("lead", "task", "list")
    assert "Told lead" in crew.run("Api", "task", "done", "-", stdin="all green")
    assert "> all green" in crew.run("lead", "board", "wait")
    assert crew.json("lead", "task", "list")["tasks"] == []
    assert crew.json("lead", "task", "list", "1")["task"]["result"] == "all green"


@pytest.mark.parametrize(
    ("arguments", "stdin", "complaint"),
    [
        (["board", "post"], " \n", "is empty"),
        (["board", "post"], "x" * 50_000, "over 8,000 characters"),
        (["task", "add", "x" * 201], "", "over 200 characters"),
        (["task", "add", "x", "--for", "bob"], "", "Api, lead, web.v2"),
        (["board", "read", "--team", "other"], "", "only its own team"),
        (["board", "shout"], "", "choose from post, read, wait"),
    ],
    ids=range(6),
)
def test_bad_input_is_explained(crew, arguments, stdin, complaint):
    assert complaint in crew.run("lead", *arguments, stdin=stdin, code=2)
    assert crew.board.messages() == crew.board.tasks() == []


def test_a_person_gets_the_only_team_a_named_one_or_their_sessions(crew, tmux):
    assert crew.json("person", "board", "post", "hello")["message"]["from_person"]
    crew.join("stranger", "other", 2)
    assert "--team: other, work" in crew.run("person", "board", "read", code=2)
    crew.run("person", "board", "post", "--team", "other", "hello")
    pane = tmux.shell(session="other", env={"PI_SESSION_FILE": "/inherited"})
    pane.enter(f"{SCRIPTS}/coral-agent board post again")
    pane.wait_for_text("Posted message 3 as person")
    assert crew.unread() == {"lead": 1, "Api": 1, "web.v2": 1, "stranger": 2}


def test_an_unknown_agent_does_not_pass_for_the_person(crew):
    crew.variables["ghost"] = {"CODEX_THREAD_ID": "unknown"}
    assert "coral-tui watch" in crew.run("ghost", "board", "post", "hello", code=1)
    assert crew.board.messages() == []


def test_nothing_heavy_is_loaded(crew):
    crew.variables["lead"]["PYTHONPROFILEIMPORTTIME"] = "1"
    loaded = set(re.findall(r"\| +(\w+)", crew.run("lead", "task", "add", "x", "--for", "api")))
    assert loaded - sys.stdlib_module_names >= {"coral_tui", "msgspec"}
    assert not loaded & {"textual", "libtmux", "psutil", "rich", "genai_prices", "dataclasses"}


def test_every_command_in_the_instructions_exists(crew):
    commands = re.findall(r"`coral-agent (\w+) (\w+)", INSTRUCTIONS)
    assert len(commands) == 8
    for command in commands:
        assert crew.run("lead", *command, "--help").startswith(f"usage: coral-agent {' '.join(command)}")

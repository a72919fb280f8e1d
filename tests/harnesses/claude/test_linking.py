import json
import os
from pathlib import Path

import pytest

from harnesses.claude.adapter import HARNESS
from harnesses.claude.files import FILES, transcript_at
from harnesses.contract import Process, Sighting
from tests.harnesses import recordings
from tests.harnesses.claude.rows import START, append, cleared, closed, follow, reply, usage, user

UNUSED_PID = 2**22 + 1  # above Linux's largest


@pytest.fixture
def write(home):
    def write(session_id, *rows, project="-app", at=1000):
        path = append(home / ".claude/projects" / project / f"{session_id}.jsonl", *rows or [reply(at=1)])
        os.utime(path, (START + at, START + at))
        return path

    return write


@pytest.fixture
def start(home):
    """Make a process, with a pid file if it has a session id."""
    pids = iter(range(UNUSED_PID, UNUSED_PID + 9))

    def start(session_id=None, *args, pid=None, **fields):
        pid = pid or next(pids)
        if session_id:
            record = {"sessionId": session_id, "startedAt": START * 1000, "version": "2.1.358"} | fields
            (home / ".claude/sessions").mkdir(parents=True, exist_ok=True)
            (home / f".claude/sessions/{pid}.json").write_text(json.dumps(record))
        return Process(pid, START, "claude", ("claude", *args), Path("/app"), {"HOME": str(home)})

    return start


def links(*processes):
    screen = recordings.screen("claude", "full_idle_fresh_50")
    sightings = [Sighting(process, screen) for process in processes]
    found = HARNESS.link(sightings, lambda transcript: follow(transcript.path).conversation)
    return [(link.certainty, link.transcript and link.transcript.session_id) for link in found]


def test_bindings_hold_whichever_file_is_newest(write, start):
    agents = start("A"), start("B")
    write("B")
    for at, touched in enumerate("ABA", 1001):
        write(touched, at=at)
        assert links(*agents) == [("exact", "A"), ("exact", "B")]


def test_with_no_evidence_two_agents_are_a_tie(write, start):
    assert links(start()) == [("fresh", None)]
    write("A")
    assert links(start()) == [("inferred", "A")]
    write("B")
    assert links(start(), start()) == [("tie", None), ("tie", None)]
    assert links(start(None, "--session-id=A"), start(None, "-r", "B")) == [
        ("inferred", "A"),
        ("inferred", "B"),
    ]


def test_an_agent_at_its_start_up_questions_takes_no_other_agents_file(write, start):
    start("A")
    write("A")
    assert links(start()) == [("fresh", None)]


def test_one_session_in_two_panes_is_a_tie(write, start):
    write("A")
    assert links(start("A"), start("A")) == [("tie", "A"), ("tie", "A")]


def test_a_session_that_moved_is_found(write, start):
    assert links(start("A")) == [("fresh", "A")]
    write("A", project="-app-worktree")
    assert links(start("A")) == [("exact", "A")]


@pytest.mark.parametrize(
    "fields",
    [
        {"startedAt": (START - 60) * 1000},
        {"pid": os.getpid(), "procStart": "1", "startedAt": 1},
        {"sessionId": "../A"},
        {"sessionId": 7},
    ],
)
def test_a_stale_or_broken_pid_file_is_ignored(write, start, fields):
    write("A")
    process = start("A", status="idle", **fields)
    assert links(process) == [("fresh", None)]
    assert HARNESS.reported_status(process) == (None, None)


def test_a_pid_file_that_keeps_the_old_id_is_followed_through_clears(write, start):
    old = write("A", reply(tokens=usage(400_000)), closed(10.003))
    new = write("B", *cleared(10), reply(tokens=usage(39_000)))
    write("other", *cleared(11))
    agents = start("A"), start("other")
    assert links(*agents) == [("exact", "B"), ("exact", "other")]
    assert FILES.predecessor(transcript_at(new)) == transcript_at(old)
    write("B", closed(20.001))
    write("C", *cleared(20))
    assert links(*agents)[0] == ("exact", "C")
    write("C", closed(30))  # as a /resume of A does
    assert links(*agents)[0] == ("exact", "A")


def test_a_clear_in_an_old_version_is_inferred_only_for_a_lone_agent(write, start):
    write("A")
    write("B", *cleared(10))
    assert links(start("A")) == [("exact", "A")]
    assert links(start("A", version="2.1.80")) == [("inferred", "B")]
    assert links(start("A", version="2.1.80"), start("Z"))[0] == ("tie", "A")
    write("A", user("Still here", at=20))
    assert links(start("A", version="2.1.80")) == [("exact", "A")]


def test_a_predecessor_is_never_guessed(write):
    new = transcript_at(write("new", *cleared(10)))
    write("quit-just-before", closed(9.9))
    assert FILES.predecessor(new) is None
    old = transcript_at(write("A", closed(10.003)))
    assert FILES.predecessor(new) == old
    write("B", closed(10.004))
    assert FILES.predecessor(new) is None


def test_the_prompt_history_proves_the_clear_of_a_resumed_session(write, home):
    def typed_clear(session_id, at):
        entry = {"display": "/clear", "timestamp": (START + at) * 1000, "sessionId": session_id}
        append(home / ".claude/history.jsonl", entry)

    old, new = transcript_at(write("A", closed(3))), transcript_at(write("new", *cleared(10)))
    write("B")
    write("C", project="-elsewhere")
    typed_clear("B", 5)
    typed_clear("C", 9.99)
    assert FILES.predecessor(new) is None
    typed_clear("A", 9.99)
    assert FILES.predecessor(new) == old
    typed_clear("B", 9.9)
    assert FILES.predecessor(new) is None


def test_sessions_on_disk_and_the_caller(write, home):
    session = transcript_at(write("A"))
    write("agent-1")
    write("agent-2", project="-app/A/subagents")
    environ = {"HOME": "/nowhere", "CLAUDE_CONFIG_DIR": str(home / ".claude")}
    assert list(FILES.on_disk(environ)) == [session]
    assert FILES.of_caller(environ | {"CLAUDE_CODE_SESSION_ID": "A"}) == session
    for unknown in ("", "B", "*", "../-app/A"):
        assert FILES.of_caller(environ | {"CLAUDE_CODE_SESSION_ID": unknown}) is None


@pytest.mark.parametrize(
    ("command", "is_agent"),
    [
        ("claude", True),
        ("claude --resume abc --name doctor", True),
        ("claude -- -p", True),
        ("/home/dev/.local/share/claude/versions/2.1.358 -c", True),
        ("/usr/lib/node_modules/@anthropic-ai/claude-code/bin/claude.exe", True),
        ("node --no-warnings /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js", True),
        ("node /usr/local/bin/claude --model opus", True),
        ("claude -p hello", False),
        ("claude --model opus --print", False),
        ("claude --output-format=stream-json", False),
        ("claude --verbose mcp serve", False),
        ("claude daemon run", False),
        ("claude agents", False),
        ("claude --version", False),
        ("node server.js claude", False),
        ("vim claude", False),
        ("claude-monitor", False),
        ("node", False),
        ("", False),
    ],
)
def test_recognises_only_the_interactive_cli(command, is_agent):
    assert HARNESS.recognises("2.1.358", command.split()) is is_agent

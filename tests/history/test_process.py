"""`coral-agent` as a real process: who it takes for its caller, what it loads, and how it fails."""

import os
import subprocess
import sys

import psutil
import pytest

from coral_tui.store.sessions import record_session
from tests.history.sessions import Antigravity, Claude, Codex, Pi

ENTRY = "import sys; from coral_tui.cli.agent import main; sys.exit(main())"
SEARCH = [sys.executable, "-c", ENTRY, "history", "search", "heron"]


def run(command=SEARCH, **variables):
    return subprocess.run(command, env={**os.environ, **variables}, capture_output=True, encoding="utf-8")


def speaking(kind, home, text):
    session = kind(home)
    session.user(f"heron {text}")
    return session


@pytest.mark.parametrize(("outer_kind", "inner_kind"), [(Claude, Codex), (Codex, Claude), (Pi, Claude)])
def test_the_innermost_of_nested_agents_is_the_caller(home, outer_kind, inner_kind):
    outer, inner = speaking(outer_kind, home, "outer"), speaking(inner_kind, home, "inner")
    outer.shell("coral-agent history search heron")
    inner_agent = f"import os, subprocess; subprocess.run({SEARCH}, env=os.environ | {inner.variables})"
    output = run([sys.executable, "-c", inner_agent], **outer.variables).stdout
    assert "heron inner" in output
    assert "outer" not in output


def test_transcripts_decide_where_processes_cannot(home):
    outer, inner = speaking(Claude, home, "outer"), speaking(Codex, home, "inner")
    refused = run(**outer.variables, **inner.variables)
    assert refused.returncode == 2
    assert outer.id in refused.stderr
    assert inner.id in refused.stderr
    outer.time += 60
    outer.shell("codex exec")
    inner.shell("coral-agent history search heron")
    assert "heron inner" in run(**outer.variables, **inner.variables).stdout


def test_an_agent_with_no_variable_is_known_by_its_process(home, state):
    key = f"{os.getpid()}@{psutil.Process().create_time():.0f}"
    for time, text in enumerate(("cleared", "current")):
        record_session(state, key, speaking(Antigravity, home, text).transcript, time)
    output = run().stdout
    assert "heron current" in output
    assert "earlier session\n  heron cleared" in output


def test_a_person_is_told_to_name_a_session(home):
    session = speaking(Pi, home, "flew")
    refused = run(TMUX_PANE="%1")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--session ID" in refused.stderr
    assert "heron flew" in run([*SEARCH, "--session", session.id]).stdout


def test_it_loads_nothing_heavy_and_writes_nothing(agent, home):
    agent.user("heron")
    files = set(home.rglob("*"))
    result = run([sys.executable, "-X", "importtime", *SEARCH[1:]])
    assert "1 hit" in result.stdout
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "msgspec" in loaded
    heavy = {"textual", "rich", "libtmux", "psutil", "genai_prices", "dataclasses", "watchdog", "socket"}
    assert not loaded & heavy
    assert set(home.rglob("*")) == files


def test_a_c_locale(claude):
    claude.user("heron 悬空 é")
    assert "heron 悬空 é" in run([*SEARCH, "悬空"], LC_ALL="C").stdout
    assert "heron 悬空 é" in run(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").stdout
    assert "No match" in run([*SEARCH, b"\xff"]).stdout


def test_a_closed_pipe(claude):
    claude.user("heron")
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run(SEARCH, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_damaged_store_costs_only_the_earlier_sessions(claude, shell, state):
    claude.user("heron")
    state.path.parent.mkdir(parents=True)
    state.path.write_text("not a database" * 100)
    assert len(shell.hits("heron")) == 1
    assert "may be missing" in shell.errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("find x", "'find'"),
        ("search", "at least one word"),
        ("search x --limit", "--limit"),
        ("search x --limit -1", "'-1'"),
        ("search x --roles robot", "'robot'"),
        ("search x --since soon", "'soon'"),
        ("search x --session nobody", "'nobody'"),
        ("context", "N"),
        ("context twelve", "'twelve'"),
        ("context 1 --window 999", "0 to 20"),
    ],
)
def test_bad_usage_is_one_line(claude, shell, arguments, cause):
    (line,) = shell.history(*arguments.split(), code=2).splitlines()
    assert cause in line

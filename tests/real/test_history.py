"""Real agents look things up with their own shell tool, with no supervisor running."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from coral_tui.paths import data_folder
from tests.rig.model.replies import shell

TOKEN = "ghp_" + "Zebra7" * 6
PI_KEPT_TOKENS = 24_000


def search(agent, words):
    output = agent.run_shell(f"coral-agent history search --json {words}")
    assert '{"hits"' in output, output
    return json.JSONDecoder().raw_decode(output, output.index('{"hits"'))[0]["hits"]


def standings(agent, words):
    return [hit["standing"] for hit in search(agent, f"--roles tool_result {words}")]


def learn(agent, bird):
    """The command does not hold the words, so only its result can be found."""
    assert f"{bird} 7431" in agent.run_shell(f"echo {bird} $((7000 + 431))")


def compact(agent):
    agent.grow(PI_KEPT_TOKENS if agent.cli == "pi" else 500)
    agent.compact()


def clear(agent):
    before = agent.transcript()
    agent.say("Wait.", "Waiting here.")
    agent.submit("/new" if agent.cli == "pi" else "/clear")
    agent.wait_for_text("Waiting here.", gone=True)
    agent.wait_for(agent.is_ready, "a new session")
    if agent.cli == "pi":
        agent.wait_for_text("New session started")
    agent.say("Start again.", "Ready.")
    assert agent.transcript() != before
    return before


def index(rig):
    result = rig.run("coral-tui", "index")
    assert result.returncode == 0, result.stderr


def contents(path):
    """A file's bytes, and whatever a database holds compressed."""
    yield (raw := path.read_bytes())
    if raw.startswith(b"SQLite format"):
        with closing(sqlite3.connect(path)) as database:
            tables = database.execute(
                "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE%'"
            ).fetchall()
            cells = [
                cell
                for (name,) in tables
                for row in database.execute(f'SELECT * FROM "{name}"')
                for cell in row
            ]
        for cell in cells:
            if isinstance(cell, bytes) and cell.startswith(zstandard.FRAME_HEADER):
                yield zstandard.decompress(cell)


def recalls_across_a_clear_and_a_compaction(rig, agent, neighbour):
    learn(agent, "heron")
    learn(neighbour, "egret")
    clear(neighbour)
    cleared = clear(agent)
    compact(agent)
    # Codex writes its log, which holds the link, every ten seconds.
    assert agent.wait_for(lambda: standings(agent, "heron 7431"), "the link") == ["earlier session"]
    assert not search(agent, "egret")
    index(rig)
    assert standings(agent, "heron 7431") == ["earlier session"]
    cleared.unlink()
    assert standings(agent, "heron 7431") == ["earlier session"]
    assert not search(agent, "egret")


def test_recall_across_two_compactions(rig, agent):
    learn(agent, "heron")
    compact(agent)
    compact(agent)
    assert standings(agent, "heron 7431") == ["compacted"]
    index(rig)
    assert standings(agent, "heron 7431") == ["compacted"]
    # A turn apart: the stand-in can answer before Claude Code has written the prompt down.
    agent.say("The ibis is new.", "Noted.")
    assert [hit["excerpt"] for hit in search(agent, "ibis")] == ["The ibis is new."]


def test_recall_across_a_clear_and_a_compaction(rig, agent):
    recalls_across_a_clear_and_a_compaction(rig, agent, rig.start(agent.cli))


def test_recall_under_the_codex_daemon(rig):
    first, second = rig.start("codex", daemon=True), rig.start("codex", daemon=True)
    assert f"pane={first.pane_id}." in second.run_shell("echo pane=$TMUX_PANE.")
    recalls_across_a_clear_and_a_compaction(rig, second, first)


@pytest.mark.parametrize("lines", [10_000, 100_000], ids=["200KB", "2MB"])
def test_a_large_result_is_kept_as_far_as_the_harness_keeps_it(agent, lines):
    # Codex keeps the first and last 32 KB, and shows the model 20 KB of each.
    unseen = f"{1300 if agent.cli == 'codex' else lines // 2:013}"
    assert unseen not in agent.run_shell(f"seq -f 'entry %013g' {lines}; echo finis$((6 * 7))")
    (hit,) = search(agent, unseen)
    assert unseen in agent.run_shell(f"coral-agent history context {hit['n']} --page {hit['page']}")
    refusal = agent.run_shell(f"coral-agent history context {hit['n']} --page 9999")
    last = refusal.partition("the last is ")[2].split()[0]
    assert "finis42" in agent.run_shell(f"coral-agent history context {hit['n']} --page {last}")


def test_secrets_are_in_no_output_and_no_file_of_ours(rig, agent):
    (agent.cwd / ".env").write_text("COLOUR=zebra-striped\n")
    (agent.cwd / "token.txt").write_text(TOKEN)
    steps = [f"true {TOKEN}", "cat token.txt", "cat .env", "source .env && echo passed $((6 * 7))"]
    agent.say(f"The heron has {TOKEN}", *map(shell, steps), "Done.")
    agent.press("!")
    agent.draft("cat .env")
    agent.press("Enter")
    transcript = agent.transcript()
    typed = (b"<bash-stdout>", b"<user_shell_command>", b"bashExecution")
    agent.wait_for(lambda: any(mark in transcript.read_bytes() for mark in typed), "the typed command")
    agent.wait_until_idle()
    for _ in ("from the transcript", "from the index"):
        (hit,) = search(agent, "heron")
        shown = agent.run_shell(f"coral-agent history context {hit['n']} --window 20")
        assert "passed 42" in shown
        assert "!cat .env" in shown
        assert "zebra" not in shown.lower()
        assert not search(agent, "striped")
        index(rig)
    files = [Path(folder, name) for folder, _, names in os.walk(data_folder()) for name in names]
    stored = b"".join(content for path in files for content in contents(path)).lower()
    assert b"the heron has" in stored
    assert b"zebra" not in stored

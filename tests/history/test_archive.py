"""The archive and the index: the answers stay the same whatever happens to them, or to the transcripts."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coral_tui.history import blocks, indexer, shortlist
from coral_tui.history.library import Library
from coral_tui.history.matching import word_parts
from coral_tui.history.tokens import Tokenizer
from coral_tui.paths import data_folder, settings_file
from coral_tui.store.agents import Member, record_member
from coral_tui.store.locks import Lock
from coral_tui.store.sessions import record_session
from coral_tui.store.word_index import WordIndex
from tests.history.sessions import Claude, Codex, Pi


def answers(shell, *words):
    hits = shell.hits(*words, "--limit", 100)
    return hits, [shell.history("context", hit["n"]) for hit in hits]


def test_answers_do_not_depend_on_the_index_or_the_transcript(agent, shell, tui):
    agent.user("heron asked")
    agent.shell("run heron", "x " * 400 + "heron ran")
    agent.compact("heron summed up")
    agent.call("open", "probe heron")
    tui("index")
    agent.result("open", "heron answered")
    stale = answers(shell, "heron")
    assert len(stale[0]) == 6
    tui("index")
    assert answers(shell, "heron") == stale
    shutil.rmtree(data_folder())
    assert answers(shell, "heron") == stale
    tui("index")
    agent.path.unlink()
    assert answers(shell, "heron") == stale
    tui("index")
    (data_folder() / "index.db").unlink()
    assert answers(shell, "heron") == stale


@pytest.mark.parametrize(
    "query",
    ["POL-358", "TODO: fix", "a.py", "AND", '"open', "悬空引用", "itgc", "悬空", "cafe", "name", "=>"],
)
def test_any_query_is_literal_in_the_index(claude, shell, tui, query):
    claude.user('POL-358 TODO: fix src/a.py AND "open 重跑gen-itgc后50条悬空引用清零 Café getUserName =>')
    claude.assistant("POL 358 空悬 fix TODO")
    tui("index")
    claude.path.unlink()
    assert [hit["role"] for hit in shell.hits(query)] == ["user"]


@pytest.mark.parametrize("start", [0, 4096, -4096])
def test_a_damaged_index_is_set_aside(claude, shell, tui, start):
    claude.user("heron")
    tui("index")
    claude.path.unlink()
    index, archive = data_folder() / "index.db", data_folder() / "archive.db"
    content, archived = index.read_bytes(), archive.read_bytes()
    index.write_bytes(content[:start] + b"\xff" * len(content[start:]))
    assert len(shell.hits("heron")) == 1
    assert "damaged" in tui("index").err
    assert (data_folder() / "index.db.damaged").exists()
    assert archive.read_bytes() == archived
    assert not tui("index").err
    assert len(shell.hits("heron")) == 1


def test_an_unreadable_archive_leaves_the_transcripts(claude, shell, tui):
    claude.user("heron")
    tui("index")
    (data_folder() / "archive.db").write_bytes(b"junk" * 2000)
    assert len(shell.hits("heron")) == 1
    assert "only the transcripts" in shell.errors
    assert "archive.db" in tui("index", code=1).err
    assert (data_folder() / "archive.db").read_bytes() == b"junk" * 2000


def test_a_search_writes_nothing(claude, shell, tui):
    claude.user("heron")
    tui("index")
    claude.user("heron again")
    before = {path: path.stat().st_mtime_ns for path in (data_folder(), *data_folder().rglob("*"))}
    assert len(answers(shell, "heron")[0]) == 2
    assert {path: path.stat().st_mtime_ns for path in (data_folder(), *data_folder().rglob("*"))} == before


def test_a_cut_rewritten_or_moved_file_loses_nothing(claude, shell, tui):
    for number in range(4):
        claude.user(f"heron {number}")
    tui("index")
    old = {(hit["n"], hit["excerpt"]) for hit in shell.hits("heron")}
    claude.path.write_text(claude.path.read_text().splitlines(keepends=True)[1])
    claude.user("heron new")
    unindexed = shell.hits("heron")
    assert len({hit["n"] for hit in unindexed}) == len(unindexed) == 5
    assert old < {(hit["n"], hit["excerpt"]) for hit in unindexed}
    tui("index")
    assert shell.hits("heron") == unindexed
    claude.path.parent.rename(claude.path.parent.with_name("-moved"))
    tui("index")
    assert shell.hits("heron") == unindexed


def test_forks_and_subagents_outlive_their_files(home, shell, tui):
    parent, fork = Pi(home), shell.enter(Pi(home))
    parent.user("heron before")
    parent.time += 600
    header = {
        **json.loads(fork.path.read_text()),
        "parentSession": str(parent.path),
        "timestamp": "2026-12-01T00:05:00Z",
    }
    fork.path.write_text(json.dumps(header) + "\n")
    parent.user("heron after")
    lead, side = Claude(home), Claude(home)
    side.user("owl")
    (folder := lead.path.with_suffix("") / "subagents").mkdir(parents=True)
    side.path.rename(folder / "agent-1.jsonl")
    for _ in range(2):
        assert shell.standings("heron") == {"heron before": "earlier session"}
        assert shell.standings("owl", "--session", lead.id) == {"owl": "subagent"}
        tui("index")
        for name in ".pi", ".claude":
            shutil.rmtree(home / name, ignore_errors=True)


def test_output_that_waits_for_its_result_is_not_lost(home, shell, tui):
    codex = shell.enter(Codex(home))
    codex.user("go")
    codex.call("c1", "dump")
    item = {
        "type": "CommandExecution",
        "id": "e1",
        "command": ["sh", "-c", "dump"],
        "aggregated_output": "long heron",
    }
    codex.row("event_msg", type="item_completed", item=item)
    tui("index")
    codex.result("c1", "long…")
    tui("index")
    codex.path.unlink()
    assert len(shell.hits("heron")) == 1


@pytest.mark.parametrize("commits", range(1, 7))
@pytest.mark.parametrize("victim", [(indexer, "save"), (WordIndex, "add")])
def test_an_interrupted_index_resumes(claude, shell, tui, monkeypatch, victim, commits):
    for number in range(8):
        claude.shell(f"heron {number}", f"heron result{number}")
    expected = shell.hits("heron", "--limit", 99)
    monkeypatch.setattr(indexer, "_COMMIT_CHARACTERS", 1)
    real, calls = getattr(*victim), iter(range(commits, -99, -1))

    def interrupted(*arguments):
        if not next(calls):
            raise KeyboardInterrupt
        real(*arguments)

    monkeypatch.setattr(*victim, interrupted)
    tui("index", code=130)
    assert shell.hits("heron", "--limit", 99) == expected
    tui("index")
    claude.path.unlink()
    assert shell.hits("heron", "--limit", 99) == expected


def test_two_indexers_and_a_killed_one(claude, shell):
    for number in range(300):
        claude.user(f"heron {number} " + "filler text " * 3000)
    options = ["--data-folder", data_folder(), "--settings", settings_file()]
    command = [sys.executable, "-m", "coral_tui.history.indexer", *options]
    with subprocess.Popen(command) as killed:
        while killed.poll() is None and not (data_folder() / "archive.db-journal").exists():
            pass
        killed.kill()
    assert [each.wait() for each in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    assert not Lock(data_folder(), "history").is_held()
    claude.path.unlink()
    assert len(shell.hits("heron", "--limit", 999)) == 300


def test_an_entry_with_too_many_words_is_still_found(claude, shell, tui):
    claude.shell("dump", " ".join(f"w{number}" for number in range(250_000)) + " heron")
    tui("index")
    with closing(sqlite3.connect(data_folder() / "index.db")) as db:
        assert db.execute("SELECT count(*) FROM unlisted").fetchone() == (1,)
    assert len(shell.hits("heron")) == 1


def test_a_common_word_does_not_bury_an_old_good_hit(claude, shell, tui):
    claude.user("the retry was my idea")
    claude.shell("cat notes", "retry limit is 3 " + "pad " * 150)
    for _ in range(200):
        claude.shell("ls", "limit of each retry " + "pad " * 150)
    tui("index")
    assert shell.hits("retry", "limit")[0]["excerpt"].startswith("retry limit is 3")
    assert shell.hits("retry")[0]["role"] == "user"
    assert "at least" in shell.history("search", "retry")
    pages = [
        hit for offset in range(0, 210, 30) for hit in shell.hits("retry", "--offset", offset, "--limit", 30)
    ]
    assert pages == shell.hits("retry", "--limit", 500)
    assert len(pages) == 202


def test_all_is_the_team_for_an_agent_and_everything_for_a_person(home, shell, state, monkeypatch):
    own, mate, stranger = Claude(home), Codex(home), Pi(home)
    for key, (session, team) in enumerate([(own, "a"), (mate, "a"), (stranger, "b")]):
        session.user(f"heron {session.harness}")
        record_session(state, f"{key}@1", session.transcript, 1)
        record_member(state, Member(f"{key}@1", "name", team, team))
    assert len(answers(shell, "heron", "--all")[0]) == 3
    shell.enter(own)
    assert len(shell.hits("heron")) == 1
    assert {hit["session"] for hit in answers(shell, "heron", "--all")[0]} == {own.id, mate.id}

    library = Library(data_folder(), os.environ, settings_file())
    assert library.search("heron").total == 3
    (hit,) = library.search("heron", mate.id).hits
    assert (hit.project, hit.harness, hit.standing) == ("/shop", "codex", "in context")
    assert library.passage(hit.number).entries == library.passage(hit).entries


TEXT = st.lists(
    st.sampled_from([*"aAbB1_- .é悬İßΣ\u0301", "heron", "Heron", "HTTP", "longword" * 2]), max_size=8
).map("".join)


@given(TEXT)
def test_tokens_hold_every_part_of_a_word(text):
    tokens = re.split(rb"[^a-z0-9\x80-\xff]", Tokenizer().tokens([text]).lower())  # as the index splits them
    assert {part[:12] for part in word_parts(text)} <= {token.decode()[:12] for token in tokens}


@settings(max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sampled_from(["user", "assistant", "compact", "index"]), TEXT, st.integers(-2, 1)),
        max_size=25,
    ),
    st.data(),
)
def test_indexed_and_unindexed_searches_agree(tmp_path_factory, monkeypatch, steps, data):
    monkeypatch.setattr(shortlist, "_ROUND", 2)
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", 150)
    home = tmp_path_factory.mktemp("home")
    session, environ = Claude(home), {"HOME": str(home)}
    for action, text, clock_change in steps:
        session.time += clock_change
        if action == "index":
            indexer.Indexer(home / "indexed", home / "none", pytest.fail).update(environ, time.time())
        else:
            getattr(session, action)(f"heron {text}")
    for query in "heron", "her", data.draw(TEXT.filter(str.strip)):
        indexed, plain = (
            Library(home / name, environ, home / "none").search(query, session.id, 3)
            for name in ("indexed", "plain")
        )
        assert indexed == plain

"""What the archive must not hold: secrets, and sessions that are old, excluded or forgotten."""

import os
import sqlite3
import time
from contextlib import closing

import psutil
import pytest
import zstandard

from coral_tui.paths import data_folder, settings_file
from coral_tui.store.sessions import record_session
from tests.history.sessions import Claude, Codex


def rows(query):
    with closing(sqlite3.connect(data_folder() / "archive.db")) as db:
        return [row[0] for row in db.execute(query)]


def stored_bytes():
    """Every file as it is, and everything that is compressed in the archive."""
    packed = rows("SELECT body FROM blocks UNION ALL SELECT body FROM progress")
    files = [path.read_bytes() for path in data_folder().rglob("*") if path.is_file()]
    return b"\n".join([*files, *map(zstandard.decompress, packed)])


def configure(text):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_text(f"[history]\n{text}\n")


def age(session, days):
    os.utime(session.path, (time.time() - days * 86400,) * 2)


def test_no_secret_is_stored(agent, shell, tui):
    token = "ghp_" + "qz7" * 12
    agent.user(f"heron, use {token}")
    agent.shell(f"curl -H 'X: {token}'", f"got {token}")
    agent.shell("cat .env", "PLAIN=walruspass")
    agent.call("open", f"deploy {token}")
    if isinstance(agent, Claude):
        agent.tool("later", "Bash", {"command": f"deploy {token}", "run_in_background": True})
    tui("index")
    stored = stored_bytes()
    assert b"heron" in stored
    assert b"qz7qz7" not in stored
    assert b"walrus" not in stored
    assert not shell.hits("qz7")


def test_forget_erases_for_good(agent, home, shell, tui):
    other = Claude(home)
    other.user("owl")
    agent.user("xylophonist")
    tui("index")
    (data_folder() / "index.db.damaged").write_bytes((data_folder() / "index.db").read_bytes())
    bodies = rows("SELECT body FROM blocks")
    assert "8 characters" in tui("forget", agent.id + "/", code=2).err
    assert str(agent.path) in tui("forget", agent.id).out
    assert [body in stored_bytes() for body in bodies].count(True) == 1
    agent.user("xylophonist again")
    tui("index")
    assert b"lophonist" not in stored_bytes()
    assert shell.hits("owl", "--session", other.id)
    (data_folder() / "archive.db").unlink()
    assert not shell.hits("xylophonist")
    assert "forgotten" in shell.errors


@pytest.mark.parametrize("is_indexed", [True, False])
def test_an_excluded_project_is_neither_kept_nor_found(home, shell, tui, is_indexed):
    Codex(home).user("xylophonist")
    configure('exclude = ["/sho"]')
    if is_indexed:
        tui("index")
    assert shell.hits("xylophonist", "--all")
    configure('exclude = ["/shop/"]')
    assert not shell.hits("xylophonist", "--all")
    tui("index")
    assert b"lophonist" not in stored_bytes()
    configure("")
    tui("index")
    assert b"xylophonist" in stored_bytes()


def test_old_sessions_expire_unless_their_agent_lives(home, shell, tui, state):
    old, held, recent = Claude(home), Claude(home), Claude(home)
    for session, text, days in (old, "xylophonist", 40), (held, "held", 400), (recent, "recent", 20):
        session.user(f"heron {text}")
        age(session, days)
    record_session(state, f"{os.getpid()}@{psutil.Process().create_time():.0f}", held.transcript, 1)
    assert "3 sessions" in tui("index").out
    configure("keep_days = 30")
    assert "2 sessions" in tui("index").out
    assert b"lophonist" not in stored_bytes()
    assert {hit["session"] for hit in shell.hits("heron", "--all")} == {held.id, recent.id}
    assert "Nothing new" in tui("index").out
    old.user("resumed")
    tui("index")
    assert b"xylophonist" in stored_bytes()


@pytest.mark.parametrize("setting", ["keep_days = 0", 'exclude = ["shop"]', "exclude = [1]"])
def test_nothing_is_stored_while_the_settings_are_wrong(claude, tui, setting):
    claude.user("heron")
    configure(setting)
    assert "history." in tui("index", code=1).err
    assert b"heron" not in stored_bytes()

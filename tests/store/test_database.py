import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from coral_tui.store.activity import Activity, log_activity, recent_activity
from coral_tui.store.database import Database, StoreError
from coral_tui.store.locks import agent_lock
from coral_tui.store.state import open_state

FIRST = [["CREATE TABLE notes (text TEXT)"]]
SECOND = [*FIRST, ["ALTER TABLE notes ADD COLUMN time REAL DEFAULT 0"]]


def test_reading_creates_nothing(tmp_path):
    assert recent_activity(open_state(tmp_path / "data"), 5) == []
    assert not (tmp_path / "data").exists()


def test_only_the_owner_can_read_the_data(tmp_path):
    state = open_state(tmp_path / "data")
    log_activity(state, Activity(1, "a", "info", "hello"))
    assert [stat.S_IMODE(path.stat().st_mode) for path in (state.path.parent, state.path)] == [0o700, 0o600]


def test_an_older_file_is_migrated_and_a_newer_one_is_refused(tmp_path):
    with Database(tmp_path / "x.db", FIRST).writing() as db:
        db.execute("INSERT INTO notes VALUES ('kept')")
    with Database(tmp_path / "x.db", SECOND).reading() as db:
        assert db.execute("SELECT * FROM notes").fetchall() == [("kept", 0)]
    with pytest.raises(StoreError, match="newer coral-tui"), Database(tmp_path / "x.db", FIRST).reading():
        pass


def test_a_failed_transaction_leaves_nothing(tmp_path):
    database = Database(tmp_path / "x.db", FIRST)

    def write_badly():
        with database.writing() as db:
            db.execute("INSERT INTO notes VALUES ('lost')")
            raise sqlite3.OperationalError("disk is full")

    with pytest.raises(StoreError, match="disk is full"):
        write_badly()
    with database.reading() as db:
        assert db.execute("SELECT * FROM notes").fetchall() == []


def test_writers_wait_for_each_other(tmp_path):
    state = open_state(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: log_activity(state, Activity(0, "", "info", str(number))), range(80)))
    assert sorted(int(entry.message) for entry in recent_activity(state, 100)) == list(range(80))


def test_a_lock_has_one_holder_and_leaves_no_file(tmp_path):
    first, second = agent_lock(tmp_path, "1@1"), agent_lock(tmp_path, "1@1")
    assert first.try_acquire()
    assert not second.try_acquire()
    assert second.is_held()
    first.release()
    assert not second.is_held()
    assert list((tmp_path / "locks").iterdir()) == []

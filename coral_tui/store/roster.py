"""The tables of teams and their members, inside one transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import structs

from coral_tui.store.agents import Member
from coral_tui.store.database import Database


class RosterTables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def member(self, key: str) -> Member | None:
        return next(iter(self._members("key = ?", key)), None)

    def called(self, name: str) -> list[Member]:
        return self._members("name = ? COLLATE NOCASE", name)

    def forerunners(self, place: str, session_id: str | None) -> list[Member]:
        """Those that held this session, and then those that sat in this place."""
        holders = self._members("key IN (SELECT agent FROM sessions WHERE session_id = ?)", session_id)
        return holders + self._members("place = ?", place)

    def save(self, member: Member) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO agents VALUES (?, ?, ?, ?, ?, ?, ?)", structs.astuple(member)
        )

    def move_wakes(self, member: Member, new_name: str) -> None:
        self._db.execute(
            "UPDATE wakes SET name = ? WHERE team_id = ? AND name = ?",
            (new_name, member.team_id, member.name),
        )

    def team_of_session(self, tmux_session: str) -> int | None:
        return self._id("SELECT team_id FROM tmux_sessions WHERE key = ?", tmux_session)

    def latest_team(self, name: str) -> int | None:
        return self._id("SELECT max(id) FROM teams WHERE name = ?", name)

    def new_team(self, name: str) -> int:
        return self._db.execute("INSERT INTO teams (name) VALUES (?)", (name,)).lastrowid or 0

    def seat_team(self, team_id: int, name: str, tmux_session: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO tmux_sessions VALUES (?, ?)", (tmux_session, team_id))
        self._db.execute("UPDATE teams SET name = ? WHERE id = ? AND name != ?", (name, team_id, name))

    def _members(self, condition: str, value: str | None) -> list[Member]:
        """The most recently recorded first."""
        rows = self._db.execute(
            f"SELECT * FROM agents WHERE {condition} ORDER BY rowid DESC LIMIT 50", (value,)
        )
        return [Member(*row) for row in rows]

    def _id(self, query: str, value: str) -> int | None:
        row = self._db.execute(query, (value,)).fetchone()
        return None if row is None or row[0] is None else int(row[0])


@contextmanager
def editing_roster(state: Database) -> Iterator[RosterTables]:
    with state.writing() as db:
        yield RosterTables(db)

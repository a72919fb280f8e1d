"""One team's messages, and how far each member has read."""

import json
from collections.abc import Sequence
from sqlite3 import Connection

from msgspec import Struct

EVERYONE = "all"
PERSON = "person"

_SELECT = (
    "SELECT id, time, sender, text, from_person,"
    " (SELECT json_group_array(name) FROM mentions WHERE message_id = id) FROM messages"
)
_NEW = (
    "team_id = :team AND time >= :since AND sender != :name"
    " AND id > coalesce((SELECT message_id FROM positions WHERE team_id = :team AND name = :name), 0)"
)
_FOR_READER = (
    "(NOT EXISTS (SELECT 1 FROM mentions WHERE message_id = id)"
    " OR EXISTS (SELECT 1 FROM mentions WHERE message_id = id AND name IN (:name, :everyone)))"
)


class Message(Struct, frozen=True):
    id: int
    time: float
    sender: str
    text: str
    mentions: tuple[str, ...] = ()
    from_person: bool = False


class Unread(Struct, frozen=True):
    count: int
    last_id: int
    from_person: bool


class Messages:
    """Lives for one transaction."""

    def __init__(self, db: Connection, team_id: int) -> None:
        self._db, self._team_id = db, team_id

    def add(self, now: float, sender: str, text: str, mentions: Sequence[str]) -> Message:
        added = self._db.execute(
            "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)",
            (self._team_id, now, sender, text, sender == PERSON),
        ).lastrowid
        self._db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?)", [(added, n) for n in mentions])
        return self._select("id = :id", id=added)[0]

    def latest(self, limit: int) -> list[Message]:
        """Oldest first."""
        return self._select("team_id = :team ORDER BY id DESC LIMIT :limit", limit=limit)[::-1]

    def new_to(self, name: str, since: float, limit: int) -> list[Message]:
        """What others posted past this reader's position, whoever it is addressed to."""
        return self._select(f"{_NEW} ORDER BY id LIMIT :limit", name=name, since=since, limit=limit)

    def seen_by(self, name: str, limit: int) -> list[Message]:
        """The latest that this reader has read or sent, oldest first."""
        position = "(SELECT message_id FROM positions WHERE team_id = :team AND name = :name)"
        seen = f"team_id = :team AND (sender = :name OR id <= {position})"
        return self._select(f"{seen} ORDER BY id DESC LIMIT :limit", name=name, limit=limit)[::-1]

    def unread_by(self, name: str, since: float) -> Unread:
        count, last_id, from_person = self._db.execute(
            f"SELECT count(*), max(id), max(from_person) FROM messages WHERE {_NEW} AND {_FOR_READER}",
            {"team": self._team_id, "name": name, "since": since, "everyone": EVERYONE},
        ).fetchone()
        return Unread(count, last_id or 0, bool(from_person))

    def mark_read(self, name: str, message_id: int) -> None:
        self._db.execute(
            "INSERT INTO positions VALUES (?, ?, ?)"
            " ON CONFLICT (team_id, name) DO UPDATE SET message_id = max(message_id, excluded.message_id)",
            (self._team_id, name, message_id),
        )

    def person_posted_at(self) -> float | None:
        query = "SELECT max(time) FROM messages WHERE team_id = ? AND from_person"
        time: float | None = self._db.execute(query, (self._team_id,)).fetchone()[0]
        return time

    def rename(self, old: str, new: str) -> None:
        for statement in (
            "UPDATE messages SET sender = :new WHERE team_id = :team AND sender = :old",
            "UPDATE OR REPLACE positions SET name = :new WHERE team_id = :team AND name = :old",
            "UPDATE OR REPLACE mentions SET name = :new"
            " WHERE name = :old AND message_id IN (SELECT id FROM messages WHERE team_id = :team)",
        ):
            self._db.execute(statement, {"team": self._team_id, "old": old, "new": new})

    def _select(self, condition: str, **values: object) -> list[Message]:
        rows = self._db.execute(f"{_SELECT} WHERE {condition}", {"team": self._team_id, **values})
        return [
            Message(number, time, sender, text, tuple(json.loads(mentions)), bool(from_person))
            for number, time, sender, text, from_person, mentions in rows
        ]

"""The log of everything that was typed or changed, and why."""

from typing import Literal

from msgspec import Struct, structs

from coral_tui.store.database import Database

_KEPT_ENTRIES = 10_000

Level = Literal["info", "success", "warning", "error"]


class Activity(Struct, frozen=True):
    time: float
    agent_name: str  # empty for an entry about no one agent
    level: Level
    message: str
    typed: str = ""  # the exact text that was pasted


def log_activity(state: Database, activity: Activity) -> None:
    with state.writing() as db:
        db.execute("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?)", structs.astuple(activity))
        db.execute("DELETE FROM activity WHERE id <= last_insert_rowid() - ?", (_KEPT_ENTRIES,))


def recent_activity(state: Database, limit: int) -> list[Activity]:
    """Newest first."""
    with state.reading() as db:
        rows = db.execute(
            "SELECT time, agent_name, level, message, typed FROM activity ORDER BY id DESC LIMIT ?", (limit,)
        )
        return [Activity(*row) for row in rows]


def last_activity_id(state: Database) -> int:
    with state.reading() as db:
        return int(db.execute("SELECT coalesce(max(id), 0) FROM activity").fetchone()[0])


def activity_after(state: Database, entry_id: int) -> list[tuple[int, Activity]]:
    """Oldest first, each with its id."""
    with state.reading() as db:
        rows = db.execute("SELECT * FROM activity WHERE id > ? ORDER BY id", (entry_id,))
        return [(row[0], Activity(*row[1:])) for row in rows]

"""One team's tasks."""

from sqlite3 import Connection
from typing import Literal

from msgspec import Struct


class Task(Struct, frozen=True):
    id: int
    title: str
    detail: str = ""
    status: Literal["open", "claimed", "done"] = "open"
    owner: str | None = None
    for_agent: str | None = None
    added_by: str = ""
    added_at: float = 0
    claimed_at: float | None = None
    finished_at: float | None = None
    result: str = ""


class Tasks:
    """Lives for one transaction."""

    def __init__(self, db: Connection, team_id: int) -> None:
        self._db, self._team_id = db, team_id

    def add(self, now: float, added_by: str, title: str, detail: str, for_agent: str | None) -> Task:
        added = self._db.execute(
            "INSERT INTO tasks (team_id, title, detail, for_agent, added_by, added_at)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (self._team_id, title, detail, for_agent, added_by, now),
        ).lastrowid
        return self._select("AND id = ?", added)[0]

    def every(self) -> list[Task]:
        return self._select("ORDER BY id")

    def numbered(self, task_id: int) -> Task | None:
        return self._first("AND id = ?", task_id)

    def held_by(self, name: str) -> Task | None:
        return self._first("AND status = 'claimed' AND owner = ? ORDER BY id", name)

    def next_for(self, name: str) -> Task | None:
        """The oldest added for this agent, or else the oldest that someone else added for anyone."""
        return self._first(
            "AND status = 'open' AND (for_agent = ? OR for_agent IS NULL AND added_by != ?)"
            " ORDER BY for_agent IS NULL, id",
            name,
            name,
        )

    def save(self, task: Task) -> Task:
        self._db.execute(
            "UPDATE tasks SET status = ?, owner = ?, claimed_at = ?, finished_at = ?, result = ?"
            " WHERE id = ?",
            (task.status, task.owner, task.claimed_at, task.finished_at, task.result, task.id),
        )
        return task

    def last_finishes(self) -> dict[str | None, float]:
        """When each owner last finished a task."""
        query = "SELECT owner, max(finished_at) FROM tasks WHERE team_id = ? AND status = 'done' GROUP BY 1"
        return dict(self._db.execute(query, (self._team_id,)))

    def rename(self, old: str, new: str) -> None:
        for column in ("owner", "for_agent", "added_by"):
            self._db.execute(
                f"UPDATE tasks SET {column} = ? WHERE team_id = ? AND {column} = ?", (new, self._team_id, old)
            )

    def _first(self, rest: str, *values: object) -> Task | None:
        return next(iter(self._select(f"{rest} LIMIT 1", *values)), None)

    def _select(self, rest: str, *values: object) -> list[Task]:
        query = f"SELECT {', '.join(Task.__struct_fields__)} FROM tasks WHERE team_id = ? {rest}"
        return [Task(*row) for row in self._db.execute(query, (self._team_id, *values))]

"""When each agent was told to read the board, or cleared for its next task."""

from msgspec import Struct

from coral_tui.store.agents import Member
from coral_tui.store.database import Database

_KEPT_PER_AGENT = 200


class Wake(Struct, frozen=True, gc=False):
    message_id: int  # its newest unread message at the time, or 0 for a task
    time: float


def record_wake(state: Database, member: Member, wake: Wake) -> None:
    agent = (member.team_id, member.name)
    with state.writing() as db:
        db.execute("INSERT INTO wakes VALUES (?, ?, ?, ?)", (*agent, wake.message_id, wake.time))
        db.execute(
            "DELETE FROM wakes WHERE rowid IN"
            " (SELECT rowid FROM wakes WHERE team_id = ? AND name = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            (*agent, _KEPT_PER_AGENT),
        )


def wakes_of(state: Database, member: Member) -> list[Wake]:
    """Oldest first."""
    with state.reading() as db:
        rows = db.execute(
            "SELECT message_id, time FROM wakes WHERE team_id = ? AND name = ? ORDER BY rowid",
            (member.team_id, member.name),
        )
        return [Wake(*row) for row in rows]

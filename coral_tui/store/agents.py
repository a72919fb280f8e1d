"""Who each agent is, for the commands that run with no view of tmux."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct, structs

from coral_tui.store.database import Database
from harnesses.files import Transcript


class Member(Struct, frozen=True):
    key: str
    name: str
    team: str
    team_id: int  # differs between two tmux sessions that merely had the same name
    place: str = ""  # its server, pane, harness and folder: an agent restarted there takes over the name
    joined_at: float = 0  # when an agent of this name joined this team
    snoozed_until: float | None = None


def record_member(state: Database, member: Member) -> None:
    with state.writing() as db:
        db.execute("INSERT OR REPLACE INTO agents VALUES (?, ?, ?, ?, ?, ?, ?)", structs.astuple(member))


def all_members(state: Database) -> list[Member]:
    """Living or not, the most recently recorded last."""
    with state.reading() as db:
        return [Member(*row) for row in db.execute("SELECT * FROM agents ORDER BY rowid")]


def member_holding(state: Database, session_id: str) -> Member | None:
    """The agent that last held this session."""
    with state.reading() as db:
        row = db.execute(
            "SELECT agents.* FROM sessions JOIN agents ON key = agent"
            " WHERE session_id = ? ORDER BY last_held_at DESC LIMIT 1",
            (session_id,),
        ).fetchone()
    return Member(*row) if row else None


def teammate_sessions(state: Database, session_id: str) -> list[Transcript]:
    """Every session of the team whose agent holds this one."""
    member = member_holding(state, session_id)
    if member is None:
        return []
    with state.reading() as db:
        rows = db.execute(
            "SELECT DISTINCT harness, session_id, path FROM sessions JOIN agents ON key = agent"
            " WHERE team_id = ?",
            (member.team_id,),
        )
        return [Transcript(harness, held, Path(path)) for harness, held, path in rows]


def sessions_by_agent(state: Database) -> dict[str, list[Transcript]]:
    sessions = defaultdict(list)
    with state.reading() as db:
        for key, harness, held, path in db.execute("SELECT agent, harness, session_id, path FROM sessions"):
            sessions[key].append(Transcript(harness, held, Path(path)))
    return dict(sessions)


def known_sessions(state: Database) -> list[Transcript]:
    """Every session that a supervisor has seen, wherever its file is."""
    return list(dict.fromkeys(each for held in sessions_by_agent(state).values() for each in held))

"""Which sessions each agent has held, so that its history follows it through a clear."""

from pathlib import Path

from coral_tui.store.database import Database
from harnesses.files import Transcript


def record_session(state: Database, agent_key: str, transcript: Transcript, now: float) -> None:
    with state.writing() as db:
        db.execute(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (agent, session_id)"
            " DO UPDATE SET path = excluded.path, last_held_at = excluded.last_held_at",
            (agent_key, transcript.harness, transcript.session_id, str(transcript.path), now, now),
        )


def sessions_of_agent(state: Database, agent_key: str) -> list[Transcript]:
    """Oldest first."""
    with state.reading() as db:
        rows = db.execute(
            "SELECT harness, session_id, path FROM sessions WHERE agent = ? ORDER BY last_held_at",
            (agent_key,),
        )
        return [Transcript(harness, session_id, Path(path)) for harness, session_id, path in rows]


def sessions_before(state: Database, session_id: str) -> list[Transcript]:
    """The sessions that any agent held before it came to this one, newest first."""
    with state.reading() as db:
        rows = db.execute(
            "SELECT earlier.harness, earlier.session_id, earlier.path"
            " FROM sessions AS this JOIN sessions AS earlier USING (agent)"
            " WHERE this.session_id = ? AND earlier.session_id != this.session_id"
            " AND earlier.first_held_at < this.last_held_at"
            " GROUP BY earlier.session_id ORDER BY max(earlier.last_held_at) DESC",
            (session_id,),
        )
        return [Transcript(harness, session_id, Path(path)) for harness, session_id, path in rows]

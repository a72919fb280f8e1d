"""The schema of `state.db`, which holds what cannot be rebuilt. Migrations are only ever appended."""

from pathlib import Path

from coral_tui.store.database import Database

_MIGRATIONS = [
    [
        "CREATE TABLE teams (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL)",
        "CREATE TABLE tmux_sessions (key TEXT PRIMARY KEY, team_id INTEGER NOT NULL)",
        "CREATE TABLE wakes (team_id INTEGER NOT NULL, name TEXT NOT NULL, message_id INTEGER, time REAL)",
        "CREATE INDEX wakes_by_agent ON wakes (team_id, name)",
        """CREATE TABLE agents (
            key TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            team TEXT NOT NULL,
            team_id INTEGER NOT NULL,
            place TEXT NOT NULL,
            joined_at REAL NOT NULL,
            snoozed_until REAL
        )""",
        "CREATE INDEX agents_by_team ON agents (team_id)",
        """CREATE TABLE sessions (
            agent TEXT NOT NULL,
            harness TEXT NOT NULL,
            session_id TEXT NOT NULL,
            path TEXT NOT NULL,
            first_held_at REAL NOT NULL,
            last_held_at REAL NOT NULL,
            PRIMARY KEY (agent, session_id)
        )""",
        "CREATE INDEX sessions_by_id ON sessions (session_id)",
        """CREATE TABLE resets (
            id INTEGER PRIMARY KEY,
            agent TEXT NOT NULL,
            session_id TEXT NOT NULL,
            step TEXT NOT NULL,
            started_at REAL NOT NULL,
            entry TEXT NOT NULL
        )""",
        "CREATE INDEX resets_by_agent ON resets (agent)",
        "CREATE INDEX resets_by_session ON resets (session_id)",
        """CREATE TABLE notes (
            reset_id INTEGER PRIMARY KEY,
            agent TEXT NOT NULL,
            time REAL NOT NULL,
            agent_name TEXT NOT NULL,
            text TEXT NOT NULL,
            delivered INTEGER NOT NULL
        )""",
        """CREATE TABLE deliveries (
            id INTEGER PRIMARY KEY,
            agent TEXT NOT NULL,
            kind TEXT NOT NULL,
            step TEXT NOT NULL,
            entry TEXT NOT NULL
        )""",
        "CREATE INDEX deliveries_by_step ON deliveries (step, agent)",
        """CREATE TABLE activity (
            id INTEGER PRIMARY KEY,
            time REAL NOT NULL,
            agent_name TEXT NOT NULL,
            level TEXT NOT NULL,
            message TEXT NOT NULL,
            typed TEXT NOT NULL
        )""",
    ],
]


def open_state(data_folder: Path) -> Database:
    return Database(data_folder / "state.db", _MIGRATIONS)

"""The schema of `board.db`: a file of its own, so that nothing else holds up a message."""

from pathlib import Path

from coral_tui.store.database import Database

_MIGRATIONS = [
    [
        """CREATE TABLE messages (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            team_id INTEGER NOT NULL,
            time REAL NOT NULL,
            sender TEXT NOT NULL COLLATE NOCASE,
            text TEXT NOT NULL,
            from_person INTEGER NOT NULL
        )""",
        "CREATE INDEX messages_by_team ON messages (team_id)",
        "CREATE INDEX messages_from_person ON messages (team_id, time) WHERE from_person",
        """CREATE TABLE mentions (
            message_id INTEGER NOT NULL,
            name TEXT NOT NULL COLLATE NOCASE,
            UNIQUE (message_id, name)
        )""",
        """CREATE TABLE positions (
            team_id INTEGER NOT NULL,
            name TEXT NOT NULL COLLATE NOCASE,
            message_id INTEGER NOT NULL,
            PRIMARY KEY (team_id, name)
        )""",
        """CREATE TABLE tasks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            team_id INTEGER NOT NULL,
            title TEXT NOT NULL,
            detail TEXT NOT NULL,
            status TEXT NOT NULL DEFAULT 'open',
            owner TEXT COLLATE NOCASE,
            for_agent TEXT COLLATE NOCASE,
            added_by TEXT NOT NULL COLLATE NOCASE,
            added_at REAL NOT NULL,
            claimed_at REAL,
            finished_at REAL,
            result TEXT NOT NULL DEFAULT ''
        )""",
        "CREATE INDEX tasks_by_status ON tasks (team_id, status, owner, finished_at)",
        "CREATE TABLE receipts (request TEXT PRIMARY KEY, time REAL NOT NULL, answer BLOB NOT NULL)",
    ],
]


def board_path(data_folder: Path) -> Path:
    return data_folder / "board.db"


def open_board(data_folder: Path) -> Database:
    return Database(board_path(data_folder), _MIGRATIONS)

"""`archive.db`: the text of every transcript in compressed blocks, and how far each file has been read."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, json

from coral_tui.store.database import Database, StoreError
from harnesses.files import Transcript

BUSY_SECONDS = 5

Status = Literal["kept", "expired", "excluded", "forgotten"]
Stamp = tuple[int, int]  # a file's size, and the time of its last change in nanoseconds

# Names and paths are BLOBs because a file's name need not be valid Unicode.
_MIGRATIONS = [
    [
        "CREATE TABLE generation (token TEXT NOT NULL)",
        "INSERT INTO generation VALUES (hex(randomblob(8)))",
        """CREATE TABLE files (
            id INTEGER PRIMARY KEY,
            name BLOB NOT NULL UNIQUE,
            harness TEXT NOT NULL,
            session_id BLOB NOT NULL,
            path BLOB NOT NULL,
            side_file BLOB,
            project TEXT NOT NULL,
            size INTEGER NOT NULL,
            changed_ns INTEGER NOT NULL,
            status TEXT NOT NULL,
            predecessor_id BLOB,
            predecessor_path BLOB,
            forked_at REAL
        )""",
        "CREATE INDEX files_by_session ON files (session_id)",
        "CREATE TABLE progress (file INTEGER PRIMARY KEY, body BLOB NOT NULL)",
        """CREATE TABLE blocks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            file INTEGER NOT NULL,
            kind INTEGER NOT NULL,
            roles INTEGER NOT NULL,
            last_line INTEGER NOT NULL,
            last_time REAL NOT NULL,
            body BLOB NOT NULL
        )""",
        "CREATE INDEX blocks_by_file ON blocks (file, last_line, kind, roles, last_time)",
    ],
]


class StoredFile(Struct, gc=False):
    name: str
    transcript: Transcript
    side_file: Path | None
    project: str = ""
    stamp: Stamp = (-1, 0)  # the size is -1 until the file has been read to its end
    status: Status = "kept"
    predecessor: Transcript | None = None
    forked_at: float | None = None
    id: int = 0


class Block(Struct, gc=False):
    kind: int
    roles: int  # a bit for each
    last_line: int
    last_time: float
    file: int = 0
    id: int = 0


def open_archive(data_folder: Path) -> Database:
    return Database(data_folder / "archive.db", _MIGRATIONS, BUSY_SECONDS)


def is_damage(error: StoreError) -> bool:
    """As opposed to a full disk or a lock, which pass."""
    return getattr(error.__cause__, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT"))


class Archive:
    """Holds no lock between calls, so a slow reader never stalls the writer."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._sessions: dict[str, dict[str, StoredFile]] = {}
        self._has_all_sessions = False

    def generation(self) -> str:
        """Changes whenever text is erased. An index of another generation is void."""
        return str(self._db.execute("SELECT token FROM generation").fetchone()[0])

    def transcripts(self) -> list[Transcript]:
        if not self._has_all_sessions:
            for stored in map(_stored_file, self._db.execute("SELECT * FROM files").fetchall()):
                self._sessions.setdefault(stored.transcript.session_id, {})[stored.name] = stored
            self._has_all_sessions = True
        # A main file's name is a prefix of its side files'.
        return [files[min(files)].transcript for files in self._sessions.values() if files]

    def files_of(self, session_id: str) -> dict[str, StoredFile]:
        if session_id not in self._sessions and not self._has_all_sessions:
            rows = self._db.execute("SELECT * FROM files WHERE session_id = ?", (os.fsencode(session_id),))
            self._sessions[session_id] = {stored.name: stored for stored in map(_stored_file, rows)}
        return self._sessions.get(session_id, {})

    def progress(self, file: int) -> bytes | None:
        return self._blob("SELECT body FROM progress WHERE file = ?", file)

    def body(self, block: int) -> bytes | None:
        """None if it has been erased since it was listed."""
        return self._blob("SELECT body FROM blocks WHERE id = ?", block)

    def blocks(self, files: Iterable[int], among: set[int] | None = None) -> list[Block]:
        """In the order of each file's lines."""
        query = (
            "SELECT kind, roles, last_line, last_time, file, id FROM blocks INDEXED BY blocks_by_file"
            " WHERE file IN (SELECT value FROM json_each(?))"
        )
        lists: list[object] = [list(files)]
        if among is not None:
            query += " AND +id IN (SELECT value FROM json_each(?))"
            lists.append(among)
        rows = self._db.execute(f"{query} ORDER BY file, last_line", [json.encode(x).decode() for x in lists])
        return [Block(*row) for row in rows]

    def id_span(self, files: Iterable[int]) -> tuple[int, int]:
        """The ids between which all blocks of these files lie."""
        first, last = self._db.execute(
            "SELECT min(id), max(id) FROM blocks WHERE file IN (SELECT value FROM json_each(?))",
            (json.encode(list(files)).decode(),),
        ).fetchone()
        return first or 0, last or 0

    def ids_after(self, block: int) -> list[int]:
        return [
            row[0] for row in self._db.execute("SELECT id FROM blocks WHERE id > ? ORDER BY id", (block,))
        ]

    def last_id(self) -> int:
        return int(self._db.execute("SELECT max(id) FROM blocks").fetchone()[0] or 0)

    def _blob(self, query: str, key: int) -> bytes | None:
        rows = self._db.execute(query, (key,)).fetchall()
        return rows[0][0] if rows else None


def save(
    database: Database, stored: StoredFile, progress: bytes, blocks: Sequence[tuple[Block, bytes]]
) -> None:
    """Add blocks together with the progress that they bring."""
    with _writing(database) as db:
        _save_file(db, stored)
        db.execute("INSERT OR REPLACE INTO progress VALUES (?, ?)", (stored.id, progress))
        db.executemany(
            "INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [(stored.id, b.kind, b.roles, b.last_line, b.last_time, body) for b, body in blocks],
        )


def erase(database: Database, files: Iterable[StoredFile]) -> bool:
    """Keep only each file's description, which says why it has no text. Tells whether any text went."""
    had_text = False
    with _writing(database) as db:
        for stored in files:
            _save_file(db, stored)
            db.execute("DELETE FROM progress WHERE file = ?", (stored.id,))
            had_text |= db.execute("DELETE FROM blocks WHERE file = ?", (stored.id,)).rowcount > 0
        if had_text:
            db.execute("UPDATE generation SET token = hex(randomblob(8))")
    return had_text


@contextmanager
def _writing(database: Database) -> Iterator[sqlite3.Connection]:
    with database.writing() as db:
        db.execute("PRAGMA secure_delete = ON")
        yield db


def _save_file(db: sqlite3.Connection, stored: StoredFile) -> None:
    session, earlier = stored.transcript, stored.predecessor
    row = (
        stored.id or None,
        os.fsencode(stored.name),
        session.harness,
        *_id_and_path(session),
        stored.side_file and os.fsencode(stored.side_file),
        stored.project,
        *stored.stamp,
        stored.status,
        *(_id_and_path(earlier) if earlier else (None, None)),
        stored.forked_at,
    )
    stored.id = db.execute(f"REPLACE INTO files VALUES ({', '.join('?' * len(row))})", row).lastrowid or 0


def _id_and_path(session: Transcript) -> tuple[bytes, bytes]:
    return os.fsencode(session.session_id), os.fsencode(session.path)


def _stored_file(row: tuple[Any, ...]) -> StoredFile:
    (
        key,
        name,
        harness,
        session_id,
        path,
        side_file,
        project,
        size,
        changed_ns,
        status,
        *earlier,
        forked_at,
    ) = row

    def transcript(session_id: bytes, path: bytes) -> Transcript:
        return Transcript(harness, os.fsdecode(session_id), Path(os.fsdecode(path)))

    return StoredFile(
        os.fsdecode(name),
        transcript(session_id, path),
        Path(os.fsdecode(side_file)) if side_file else None,
        project,
        (size, changed_ns),
        status,
        transcript(*earlier) if earlier[0] else None,
        forked_at,
        key,
    )

"""Opens the SQLite files, and brings their schema up to date."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from coral_tui.errors import CoralError
from coral_tui.paths import private_folder

_BUSY_SECONDS = 20

Migrations = Sequence[Sequence[str]]


class StoreError(CoralError):
    pass


class Database:
    """One SQLite file. Each use has its own short connection, so any thread or process may use it.

    It keeps a rollback journal: Codex's sandbox cannot open a WAL database that nobody else has open.
    """

    def __init__(self, path: Path, migrations: Migrations, busy_seconds: float = _BUSY_SECONDS) -> None:
        self.path, self._migrations, self._busy_seconds = path, migrations, busy_seconds

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, committed if the block ends well."""
        with self._explained():
            private_folder(self.path.parent)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            with closing(self._connect("rw")) as connection:
                connection.execute("BEGIN IMMEDIATE")
                self._migrate(connection)
                yield connection
                connection.execute("COMMIT")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Needs no write access. A file that does not exist yet reads as an empty one."""
        with self._explained():
            if self.path.exists():
                # "rw" falls back to read-only by itself, and lets SQLite undo a killed writer's work.
                with closing(self._connect("rw")) as connection:
                    version = self._version(connection)
                    if version == len(self._migrations):
                        yield connection
                        return
                if version:
                    with self.writing() as connection:
                        yield connection
                    return
            with self.empty() as connection:
                yield connection

    @contextmanager
    def empty(self) -> Iterator[sqlite3.Connection]:
        """A stand-in with no rows, in memory."""
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
            self._migrate(connection)
            yield connection

    def vacuum(self) -> None:
        with self._explained(), closing(self._connect("rw")) as connection:
            connection.execute("VACUUM")

    def _connect(self, mode: str) -> sqlite3.Connection:
        uri = f"{self.path.absolute().as_uri()}?mode={mode}"
        return sqlite3.connect(uri, uri=True, timeout=self._busy_seconds, isolation_level=None)

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise StoreError(f"{self.path} was written by a newer coral-tui: upgrade to open it")
        return version

    def _migrate(self, connection: sqlite3.Connection) -> None:
        done = self._version(connection)
        for version, statements in enumerate(self._migrations[done:], done + 1):
            for statement in statements:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {version}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"cannot use {self.path}: {error}") from error

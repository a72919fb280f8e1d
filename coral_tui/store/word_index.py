"""`index.db`: which blocks of the archive hold a word. It keeps no text, and can always be rebuilt."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import json

from coral_tui.store.archive import BUSY_SECONDS
from coral_tui.store.database import Database, StoreError

_MIGRATIONS = [
    [
        """CREATE VIRTUAL TABLE words
            USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii)""",
        "INSERT INTO words (words, rank) VALUES ('hashsize', 16000000), ('automerge', 8)",  # fewer merges
        "CREATE TABLE coverage (generation TEXT NOT NULL, last_block INTEGER NOT NULL)",
        "CREATE TABLE unlisted (block INTEGER PRIMARY KEY)",  # too many words: any search may need it
    ],
]


class WordIndex:
    def __init__(self, data_folder: Path) -> None:
        self._database = Database(data_folder / "index.db", _MIGRATIONS, BUSY_SECONDS)
        self._damaged = data_folder / "index.db.damaged"
        self._seal = data_folder / "index.db.checked"

    def last_block(self, generation: str) -> int:
        """Every block up to this one is covered."""
        with self._database.reading() as db:
            row = db.execute("SELECT last_block FROM coverage WHERE generation = ?", (generation,)).fetchone()
        return row[0] if row else 0

    def blocks_with(
        self, words: Mapping[str, bool], generation: str, span: tuple[int, int]
    ) -> tuple[set[int], set[int], int]:
        """Blocks with words that start so, blocks with just these words, and the last block covered.

        A word that maps to False is only ever a start.
        """
        quoted = {'"{}"'.format(word.replace('"', '""')): is_uncut for word, is_uncut in words.items()}
        with self._database.reading() as db:
            db.execute("BEGIN")
            row = db.execute("SELECT last_block FROM coverage WHERE generation = ?", (generation,)).fetchone()
            if not row:
                return set(), set(), 0
            unlisted = {block for (block,) in db.execute("SELECT block FROM unlisted")}

            def matching(terms: Iterable[str]) -> set[int]:
                (found,) = db.execute(
                    "SELECT json_group_array(rowid) FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ?",
                    (" AND ".join(terms), *span),
                ).fetchone()
                return json.decode(found, type=set[int]) | unlisted

            possible = matching(f"{word}*" for word in quoted)
            exact = matching(word if is_uncut else f"{word}*" for word, is_uncut in quoted.items())
            return possible, exact, row[0]

    def add(self, generation: str, blocks: Sequence[tuple[int, bytes | None]]) -> None:
        """Each block's id, rising, with its words between spaces or punctuation."""
        with self._database.writing() as db:
            for block, tokens in blocks:
                if tokens is None:
                    db.execute("INSERT INTO unlisted VALUES (?)", (block,))
                else:
                    db.execute("INSERT INTO words (rowid, tokens) VALUES (?, ?)", (block, tokens))
            last = (generation, blocks[-1][0])
            db.execute("REPLACE INTO coverage (rowid, generation, last_block) VALUES (1, ?, ?)", last)

    def check(self) -> None:
        """Raises StoreError for a damaged file. One that is as `seal` left it is not read again."""
        with suppress(OSError):
            if self._seal.read_bytes() == self._stamp():
                return
        if self._database.path.exists():
            with self._database.writing() as db:
                if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                    raise StoreError(f"{self._database.path} is damaged")
                db.execute("INSERT INTO words (words) VALUES ('integrity-check')")

    def seal(self) -> None:
        if self._database.path.exists():
            self._seal.touch(mode=0o600)
            self._seal.write_bytes(self._stamp())

    def set_aside(self) -> Path:
        self._database.path.replace(self._damaged)
        self.remove()
        return self._damaged

    def remove(self) -> None:
        for ending in ("", "-journal"):
            Path(f"{self._database.path}{ending}").unlink(missing_ok=True)

    def erase(self) -> None:
        """Leave no word of it behind."""
        self._damaged.unlink(missing_ok=True)
        self.remove()

    def _stamp(self) -> bytes:
        status = self._database.path.stat()
        return f"{status.st_size} {status.st_ctime_ns}".encode()

"""Brings the archive and its index up to date. It may be killed at any moment, and goes on from there."""

import os
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from math import inf
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from coral_tui.errors import CoralError
from coral_tui.history.blocks import Packer, Unpacker
from coral_tui.history.retention import sift
from coral_tui.history.sources import Source, Warn, every_session, files_of, lineage, origin
from coral_tui.history.tail import Tail, stamp_of
from coral_tui.history.tokens import Tokenizer
from coral_tui.settings import load_settings
from coral_tui.store.agents import known_sessions
from coral_tui.store.archive import Archive, Stamp, StoredFile, is_damage, open_archive, save
from coral_tui.store.database import StoreError
from coral_tui.store.locks import Lock
from coral_tui.store.state import open_state
from coral_tui.store.word_index import WordIndex
from harnesses.files import Environ

_COMMIT_CHARACTERS = 4_000_000
_LOCK_POLL_SECONDS = 0.05
_DAMAGE_REMEDY = "Restore it, or move it away and run `coral-tui index` to archive the transcripts anew"

Report = Callable[[str, int, int], None]  # the stage, how much of it is done, and its size


class Update(Struct):
    sessions: int = 0  # that the archive holds
    files_read: int = 0
    bytes_read: int = 0
    unreadable_lines: int = 0


class Indexer:
    def __init__(
        self, data_folder: Path, settings_path: Path, warn: Warn, report: Report = lambda *_: None
    ) -> None:
        self._data_folder, self._settings_path = data_folder, settings_path
        self._warn, self._report = warn, report
        self._database, self._index = open_archive(data_folder), WordIndex(data_folder)

    def update(self, environ: Environ | None, now: float) -> Update:
        """With no `environ`, only the sessions that a supervisor has seen. It waits for any other indexer."""
        state, update = open_state(self._data_folder), Update()
        with self._turn() as archive:
            sessions = (
                lineage(known_sessions(state), state, archive, self._warn)
                if environ is None
                else every_session(environ, state, archive)
            )
            settings = load_settings(self._settings_path).history
            files = [files_of(session, "other", archive) for session in sessions]
            kept = sift(files, archive, self._data_folder, settings, now)
            self._drop_void_index(archive)
            self._archive_changes([source for sources in kept for source in sources], archive, update)
            update.sessions = len(kept)
            self._index_new_blocks(archive)
        return update

    def erase_forgotten(self) -> None:
        """It needs no settings, so that a mistake in them cannot keep a secret in the archive."""
        with self._turn() as archive:
            stored = [files_of(session, "other", archive) for session in archive.transcripts()]
            sift(stored, archive, self._data_folder, None, 0)
            self._drop_void_index(archive)
            self._index_new_blocks(archive)

    @contextmanager
    def _turn(self) -> Iterator[Archive]:
        lock = Lock(self._data_folder, "history")
        while not lock.try_acquire():
            self._report("Waiting for another indexer", 0, 1)
            time.sleep(_LOCK_POLL_SECONDS)
        try:
            with self._database.writing():  # creates it, so that what is read below is the file itself
                pass
            with self._database.reading() as db:
                yield Archive(db)
        except StoreError as error:
            if is_damage(error) and str(self._database.path) in str(error):
                raise StoreError(f"{error}. {_DAMAGE_REMEDY}") from error
            raise
        finally:
            lock.release()

    def _archive_changes(self, sources: Sequence[Source], archive: Archive, update: Update) -> None:
        changed: list[tuple[Source, StoredFile, Stamp]] = []
        for source in sources:
            stored = archive.files_of(source.transcript.session_id).get(source.name)
            stored = stored or StoredFile(source.name, source.transcript, source.side_file)
            was = (stored.stamp, stored.status, stored.transcript, stored.side_file)
            if (stamp := stamp_of(source.path)) and was != (
                stamp,
                "kept",
                source.transcript,
                source.side_file,
            ):
                changed.append((source, stored, stamp))
        done, total = 0, sum(stamp[0] for _, _, stamp in changed)
        for source, stored, stamp in changed:
            try:
                for offset in self._archive_file(source, stored, stamp, archive, update):
                    self._report("Archiving", done + offset, total)
            except OSError as error:
                self._warn(f"cannot read {source.path}: {error.strerror}")
            done += stamp[0]

    def _archive_file(
        self, source: Source, stored: StoredFile, stamp: Stamp, archive: Archive, update: Update
    ) -> Iterator[int]:
        """Yields the offset reached at each commit."""
        session = source.transcript
        stored.transcript, stored.side_file, stored.status = session, source.side_file, "kept"
        if not source.side_file:
            stored.predecessor, stored.forked_at = origin(session, archive)
        tail = Tail(source, stored, archive, self._warn)
        start, is_done = replace(tail.progress.cursor), False
        while not is_done:
            packer, is_done = _pack(tail)
            stored.stamp = stamp if is_done else (-1, stamp[1])
            if is_done and tail.has_waiting_text:
                last_offset, tail = tail.settled_offset, Tail(source, stored, archive, self._warn)
                packer, stored.stamp = _pack(tail, last_offset)[0], (-1, stamp[1])
            stored.project = tail.project
            save(self._database, stored, tail.saved(), packer.finish())
            yield tail.progress.cursor.offset
        update.files_read += 1
        update.bytes_read += max(0, tail.progress.cursor.offset - start.offset)
        update.unreadable_lines += max(0, tail.progress.cursor.unreadable_lines - start.unreadable_lines)

    def _drop_void_index(self, archive: Archive) -> None:
        try:
            self._index.check()
            last_covered = self._index.last_block(archive.generation())
        except StoreError:
            self._warn(
                f"the index was damaged, and is being rebuilt: the old one is {self._index.set_aside()}"
            )
            return
        if not 0 < last_covered <= archive.last_id():
            self._index.remove()

    def _index_new_blocks(self, archive: Archive) -> None:
        generation = archive.generation()
        ids = archive.ids_after(self._index.last_block(generation))
        unpacker, tokenizer = Unpacker(archive, self._warn), Tokenizer()
        batch: list[tuple[int, bytes | None]] = []
        batch_bytes = 0
        for done, block in enumerate(ids, 1):
            tokens = tokenizer.tokens(entry.text for line in unpacker.lines(block) for entry in line)
            batch.append((block, tokens))
            batch_bytes += len(tokens or b"")
            if done == len(ids) or batch_bytes > 3 * _COMMIT_CHARACTERS:
                self._index.add(generation, batch)
                batch, batch_bytes = [], 0
                self._report("Indexing", done, len(ids))
        self._index.seal()


def _pack(tail: Tail, last_offset: float = inf) -> tuple[Packer, bool]:
    """One commit's worth of lines, and whether that is all of them."""
    packer = Packer()
    with closing(tail.lines(last_offset)) as lines:
        for drafts in lines:
            packer.add([draft.redacted() for draft in drafts])
            if packer.characters > _COMMIT_CHARACTERS * (4 if tail.has_waiting_text else 1):
                return packer, False
    return packer, True


def _main() -> None:
    """For the supervisor, which runs it in the background on its own folders."""
    parser = ArgumentParser()
    parser.add_argument("--data-folder", type=Path, required=True)
    parser.add_argument("--settings", type=Path, required=True)
    parser.add_argument("--known-only", action="store_true")
    options = parser.parse_args()
    indexer = Indexer(options.data_folder, options.settings, lambda message: print(message, file=sys.stderr))
    try:
        indexer.update(None if options.known_only else os.environ, time.time())
    except (CoralError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main()

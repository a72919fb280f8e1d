"""Searches and reads history: the archive, and what the transcripts have gained. It writes nothing."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from coral_tui.errors import CoralError
from coral_tui.history.blocks import KINDS, Unpacker, characters_in, kind_of, role_bits
from coral_tui.history.entries import Draft, Entry
from coral_tui.history.exclusion import Exclusion
from coral_tui.history.passage import Passage
from coral_tui.history.search import Results, Search
from coral_tui.history.shortlist import Shortlist
from coral_tui.history.sources import Source, Warn
from coral_tui.history.standing import Outline
from coral_tui.history.tail import Tail, stamp_of
from coral_tui.history.tokens import looked_up
from coral_tui.store.archive import Archive, StoredFile, open_archive
from coral_tui.store.database import StoreError
from coral_tui.store.word_index import WordIndex

_EXACT_HUNT_CHARACTERS = 8_000_000  # of each kind of line

Answer = TypeVar("Answer")


def consult(data_folder: Path, settings_path: Path, warn: Warn, ask: Callable[["Reader"], Answer]) -> Answer:
    """If the archive cannot be read, as in a sandbox after its writer was killed, the transcripts answer."""
    database, exclusion = open_archive(data_folder), Exclusion.read(data_folder, settings_path, warn)
    try:
        with database.reading() as db:
            return ask(Reader(Archive(db), WordIndex(data_folder), exclusion, warn))
    except StoreError as error:
        with database.empty() as db:
            answer = ask(Reader(Archive(db), WordIndex(data_folder), exclusion, warn))
        warn(f"only the transcripts on disk were read: {error}")
        return answer


class Reader:
    def __init__(self, archive: Archive, index: WordIndex, exclusion: Exclusion, warn: Warn) -> None:
        self.archive, self.warn = archive, warn
        self._index, self._exclusion = index, exclusion
        self._unpacker = Unpacker(archive, warn)
        self._tails: dict[Source, Tail] = {}
        self._withheld: dict[str, str] = {}

    def search(self, search: Search, sources: Sequence[Source], wanted: int) -> Results:
        """The best `wanted` hits."""
        sources = self._allowed(sources)
        shortlist = Shortlist(search, sources, wanted)
        for source in sources:
            for drafts in self._new_lines(source):
                if any(search.may_hit(draft) for draft in drafts):
                    line = [draft.redacted() for draft in drafts]
                    shortlist.offer(source, [line], kind_of(line))
        is_cut_short = self._offer_archived(search, sources, shortlist)
        results = shortlist.results()
        hits = results.hits[:wanted]
        for source in {hit.source for hit in hits}:
            standing, project = self._outline(source).standings(source), self._project(source)
            for hit in hits:
                if hit.source == source:
                    hit.standing, hit.project = standing(hit.line), project
        return Results(hits, results.total, results.is_total_exact, is_cut_short, self._withheld)

    def passage(self, number: int, window: int, sources: Sequence[Source]) -> Passage:
        passages = [
            passage
            for source in self._allowed([source for source in sources if source.line_of(number)])
            if (passage := self._around(source, source.line_of(number) or 0, window))
        ]
        if not passages:
            raise CoralError(
                f"this history has no entry {number}: copy it from a search, with its --session if any"
            )
        if len(passages) > 1:
            choices = " or ".join(f"--session {passage.source.name}" for passage in passages)
            raise CoralError(f"{number} names more than one entry: add {choices}")
        return passages[0]

    def _allowed(self, sources: Sequence[Source]) -> list[Source]:
        allowed = []
        for source in sources:
            reason: str | None = self._exclusion.reason(source.transcript, self.archive)
            if not reason and self._exclusion.is_unknown and source.relation == "other":
                reason = "withheld until the settings are corrected"
            if not reason:
                allowed.append(source)
                continue
            self._withheld[source.transcript.session_id] = reason
            if source.relation == "current":
                self.warn(f"this session is {reason}, so it has no history")
        return allowed

    def _stored(self, source: Source) -> StoredFile | None:
        stored = self.archive.files_of(source.transcript.session_id).get(source.name)
        return stored if stored and stored.status == "kept" else None

    def _project(self, source: Source) -> str:
        main = Source(source.transcript, source.relation, until=source.until)
        described = self._tails.get(main) or self._stored(main)
        return described.project if described else ""

    def _outline(self, source: Source) -> Outline:
        if source.side_file or source.relation != "current":
            return Outline()
        tail = self._tails.get(source) or Tail(source, self._stored(source), self.archive, self.warn)
        return tail.progress.outline

    def _new_lines(self, source: Source) -> Iterator[list[Draft]]:
        stored = self._stored(source)
        if stored and stamp_of(source.path) in (stored.stamp, None):
            return
        tail = self._tails[source] = Tail(source, stored, self.archive, self.warn)
        try:
            yield from tail.lines()
        except OSError as error:
            if source.relation != "current" or not isinstance(error, FileNotFoundError):
                self.warn(f"cannot read {source.path}: {error.strerror}")

    def _offer_archived(self, search: Search, sources: Sequence[Source], shortlist: Shortlist) -> bool:
        """Tells whether it gave up looking for the query as typed, among lines too old to count otherwise."""
        files = {stored.id: source for source in sources if (stored := self._stored(source))}
        # An indexer may have archived a tail since it was read here.
        read_from = {
            key: self._tails[source].archived_line for key, source in files.items() if source in self._tails
        }
        possible, exact = self._candidates(search, list(files))
        roles, hunted_characters, is_cut_short = role_bits(search.roles), [0 for _ in KINDS], False
        for block in sorted(self.archive.blocks(files, possible), key=attrgetter("last_time"), reverse=True):
            lanes = shortlist.exact if exact is None or block.id in exact else shortlist.any
            if (
                block.last_time < lanes[block.kind].floor
                or (roles and not roles & block.roles)
                or (search.since is not None and block.last_time < search.since)
                or block.last_line > read_from.get(block.file, block.last_line)
            ):
                continue
            is_hunt = exact is not None and block.last_time < shortlist.any[block.kind].floor
            if is_hunt and hunted_characters[block.kind] >= _EXACT_HUNT_CHARACTERS:
                is_cut_short = True
                continue
            lines = self._unpacker.lines(block.id)
            if is_hunt:
                hunted_characters[block.kind] += sum(map(characters_in, lines))
            shortlist.offer(files[block.file], reversed(lines), block.kind)
        return is_cut_short

    def _candidates(self, search: Search, files: list[int]) -> tuple[set[int] | None, set[int] | None]:
        """The blocks that may hold a hit, and those that may hold an exact one. None is all of them."""
        if files and (words := looked_up(search.query)):
            generation, span = self.archive.generation(), self.archive.id_span(files)
            with suppress(StoreError):  # the archive alone gives the same answer
                possible, exact, last_covered = self._index.blocks_with(words, generation, span)
                if last_covered:
                    uncovered = range(max(span[0], last_covered + 1), span[1] + 1)
                    return possible.union(uncovered), exact.union(uncovered)
        return None, None

    def _around(self, source: Source, line: int, window: int) -> Passage | None:
        before: deque[Sequence[Entry | Draft]] = deque(maxlen=window)
        onward: list[Sequence[Entry | Draft]] = []
        last = 0
        new = ((drafts[0].record.line, drafts) for drafts in self._new_lines(source))
        first_new = [*filter(None, [next(new, None)])]  # fixes where the tail starts before blocks are listed
        for at, parts in chain(self._archived_near(source, line, window), first_new, new):
            if at > last:
                (before if at < line else onward).append(parts)
                last = at
            if len(onward) > window:
                break
        entries, after = (
            [e for e in _entries(part) if e.time <= source.until] for part in (onward[:1], onward[1:])
        )
        if not entries or entries[0].line != line:
            return None
        return Passage(source, _entries(before), entries, after)

    def _archived_near(
        self, source: Source, line: int, window: int
    ) -> list[tuple[int, Sequence[Entry | Draft]]]:
        stored = self._stored(source)
        blocks = self.archive.blocks([stored.id]) if stored else []
        lines: list[tuple[int, Sequence[Entry | Draft]]] = []
        for kind in KINDS:
            alike = [block for block in blocks if block.kind == kind]
            at = bisect_left(alike, line, key=attrgetter("last_line"))
            for block in alike[max(0, at - window) : at + window + 1]:
                lines += [(entries[0].line, entries) for entries in self._unpacker.lines(block.id)]
        return sorted(lines, key=lambda pair: pair[0])


def _entries(lines: Sequence[Sequence[Entry | Draft]]) -> list[Entry]:
    return [part.redacted() if isinstance(part, Draft) else part for parts in lines for part in parts]

"""Finds hits by reading transcripts, and puts hits from anywhere in order."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from coral_tui.history import ranking
from coral_tui.history.entries import Draft, Entry, Extractor, Role
from coral_tui.history.matching import Query
from coral_tui.history.passage import page_at
from coral_tui.history.sources import Source, Warn
from coral_tui.history.standing import Outline, Standing

_EXCERPT_CHARACTERS = 280
_LEAD_CHARACTERS = 90


class Search(Struct, frozen=True):
    query: Query
    roles: frozenset[Role] = frozenset()  # empty for all
    since: float | None = None

    def admits(self, role: Role, time: float) -> bool:
        return (not self.roles or role in self.roles) and (self.since is None or time >= self.since)


class Hit(Struct, gc=False):
    source: Source
    line: int
    time: float
    role: Role
    tool: str
    excerpt: str
    page: int  # of `history context`, where the excerpt is
    relevance: float
    identity: tuple[str, float, str, int]
    standing: Standing = "in context"
    project: str = ""  # the folder that the session started in

    @property
    def harness(self) -> str:
        return self.source.transcript.harness

    @property
    def number(self) -> int:
        return self.source.number(self.line)


class Results(Struct, frozen=True):
    hits: list[Hit]
    total: int
    is_total_exact: bool  # otherwise there are at least `total`


def search_transcripts(search: Search, sources: Sequence[Source], warn: Warn) -> list[Hit]:
    return ranked(hit for source in sources for hit in scan(search, source, warn))


def scan(search: Search, source: Source, warn: Warn) -> list[Hit]:
    """The hits in one file, read from the transcript itself."""
    extractor, outline, hits = Extractor(), Outline(source), []
    for record in source.records(warn):
        outline.add(record)
        drafts = extractor.drafts(record)
        if any(_may_hit(search, draft) for draft in drafts) and (
            hit := best_hit(search, source, [draft.redacted() for draft in drafts])
        ):
            hits.append(hit)
    standing = outline.standings()
    for hit in hits:
        hit.standing = standing(hit.line)
    return hits


def best_hit(search: Search, source: Source, entries: Sequence[Entry]) -> Hit | None:
    """The entries of one line share a number, so they make one hit at most."""
    hits = [
        Hit(
            source,
            entry.line,
            entry.time,
            entry.role,
            entry.tool,
            _excerpt(entry.text, match.position),
            page_at(entries, entry, match.position),
            ranking.relevance(entry, match),
            entry.identity,
        )
        for entry in entries
        if search.admits(entry.role, entry.time) and (match := search.query.match(entry.text))
    ]
    return max(hits, key=lambda hit: hit.relevance, default=None)


def ranked(hits: Iterable[Hit]) -> list[Hit]:
    """Best first. Of the copies that forks make, the first to arrive is kept."""
    holders: dict[object, Source] = {}
    unique = [hit for hit in hits if holders.setdefault(hit.identity, hit.source) == hit.source]
    # Age counts from the newest hit and not from the clock, so that pages of results do not shift.
    newest = max((hit.time for hit in unique), default=0)
    return sorted(
        unique,
        key=lambda hit: (ranking.score(hit.relevance, newest - hit.time), hit.time, hit.line),
        reverse=True,
    )


def _may_hit(search: Search, draft: Draft) -> bool:
    return search.admits(draft.role, draft.record.time) and search.query.may_match(draft.text)


def _excerpt(text: str, position: int) -> str:
    start = max(0, min(position - _LEAD_CHARACTERS, len(text) - _EXCERPT_CHARACTERS))
    end = start + _EXCERPT_CHARACTERS
    return ("…" if start else "") + " ".join(text[start:end].split()) + ("…" if end < len(text) else "")

"""A search, and the hit that one line makes for it."""

from collections.abc import Sequence

from msgspec import Struct

from coral_tui.history import ranking
from coral_tui.history.entries import Draft, Entry, Role
from coral_tui.history.matching import Query
from coral_tui.history.passage import page_at
from coral_tui.history.sources import Source
from coral_tui.history.standing import Standing

_EXCERPT_CHARACTERS = 280
_LEAD_CHARACTERS = 90


class Search(Struct, frozen=True):
    query: Query
    roles: frozenset[Role] = frozenset()  # empty for all
    since: float | None = None

    def admits(self, role: Role, time: float) -> bool:
        return (not self.roles or role in self.roles) and (self.since is None or time >= self.since)

    def may_hit(self, draft: Draft) -> bool:
        return self.admits(draft.role, draft.record.time) and self.query.may_match(draft.text)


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
    is_cut_short: bool = False  # old hits that hold the query as typed may not have been moved to the front
    withheld: dict[str, str] = {}  # the sessions that were not searched, each with the reason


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


def _excerpt(text: str, position: int) -> str:
    start = max(0, min(position - _LEAD_CHARACTERS, len(text) - _EXCERPT_CHARACTERS))
    end = start + _EXCERPT_CHARACTERS
    return ("…" if start else "") + " ".join(text[start:end].split()) + ("…" if end < len(text) else "")

"""Chooses which hits are ranked, so that a common word costs no more than a rare one.

Hits queue in lanes, newest first. Each kind of line has two: one for any hit, and one for hits that hold
the query just as it was typed. The first 40 of every lane are ranked together, then the next 40, and so on.
This depends on the hits alone, so it comes out the same from transcripts, archive and index.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from heapq import heappush, heappushpop
from math import ceil, inf

from coral_tui.history import ranking
from coral_tui.history.blocks import KINDS, Line
from coral_tui.history.search import Hit, Results, Search, best_hit
from coral_tui.history.sources import Source

_ROUND = 40
_SPARE_HITS = 5000


class _Lane:
    def __init__(self, depth: int) -> None:
        self.times: list[float] = []  # a heap of the newest
        self.floor = -inf  # a hit older than this has no place in it
        self._depth = depth

    def add(self, time: float) -> None:
        (heappush if len(self.times) < self._depth else heappushpop)(self.times, time)
        if len(self.times) == self._depth:
            self.floor = self.times[0]


class Shortlist:
    def __init__(self, search: Search, sources: Sequence[Source], wanted: int) -> None:
        """Of the copies that forks make, that of the first source is kept."""
        self._search = search
        self._depth = _ROUND * ceil(wanted / _ROUND)
        self._places = {source: place for place, source in enumerate(sources)}
        self.any = [_Lane(self._depth) for _ in KINDS]
        self.exact = [_Lane(self._depth) for _ in KINDS]
        self._hits: dict[object, tuple[list[_Lane], list[Hit]]] = {}
        self._prune_at = _SPARE_HITS

    def offer(self, source: Source, lines: Iterable[Line], kind: int) -> None:
        """Newest first is quickest."""
        search, query = self._search, self._search.query
        any_lane, exact_lane, longest_word = self.any[kind], self.exact[kind], query.longest_word
        for line in lines:
            time, text = line[0].time, line[0].text
            if not exact_lane.floor <= time <= source.until:
                continue
            if len(line) == 1 and text.isascii() and longest_word not in text.lower():  # most lines, quickly
                continue
            texts = [entry.text for entry in line if search.admits(entry.role, time)]
            is_exact = any(map(query.occurs_as_typed, texts))
            if (is_exact or time >= any_lane.floor) and (hit := best_hit(search, source, line)):
                self._add(hit, [any_lane, exact_lane] if is_exact else [any_lane])

    def results(self) -> Results:
        self._prune()
        for lane in (*self.any, *self.exact):
            lane.times.sort()
        # Age counts from the newest hit and not from the clock, so that pages of results do not shift.
        newest = max((lane.times[-1] for lane in self.any if lane.times), default=0)
        keyed = []
        for lanes, hits in self._hits.values():
            for hit in hits:
                ahead = min(len(lane.times) - bisect_right(lane.times, hit.time) for lane in lanes)
                score = ranking.score(hit.relevance, newest - hit.time)
                keyed.append(((ahead // _ROUND, -score, -hit.time, -hit.line, self._places[hit.source]), hit))
        keyed.sort(key=lambda pair: pair[0])
        return Results([hit for _, hit in keyed], len(keyed), all(lane.floor == -inf for lane in self.any))

    def _add(self, hit: Hit, lanes: list[_Lane]) -> None:
        _, copies = self._hits.setdefault((hit.identity, lanes[-1]), (lanes, []))
        if not copies:
            for lane in lanes:
                lane.add(hit.time)
        elif self._places[hit.source] < self._places[copies[0].source]:
            copies.clear()
        elif hit.source != copies[0].source:
            return
        copies.append(hit)
        if len(self._hits) > self._prune_at:
            self._prune()

    def _prune(self) -> None:
        self._hits = {
            key: (lanes, hits) for key, (lanes, hits) in self._hits.items() if hits[0].time >= lanes[-1].floor
        }
        self._prune_at = 2 * len(self._hits) + _SPARE_HITS

"""What one agent has spent, and how its context has grown, over all of its files."""

from bisect import bisect_left, insort
from collections.abc import Iterable

from coral_tui.pricing import PriceBook
from coral_tui.supervisor.fleet import ContextPoint
from harnesses.conversation import Conversation, Request

_HOUR_SECONDS = 3600
_TIMELINE_POINTS = 240


class Meter:
    """Prices each request once, however many rows, files or sessions repeat it."""

    def __init__(self, prices: PriceBook) -> None:
        self._prices = prices
        self._start_over()

    def _start_over(self) -> None:
        self.unpriced_models: set[str] = set()
        self.timeline: tuple[ContextPoint, ...] = ()
        self._total_usd = 0.0
        self._read: dict[Conversation, int] = {}
        self._usd_by_id: dict[str, float] = {}
        self._ids_by_time: list[tuple[float, str]] = []
        self._points: dict[str, ContextPoint] = {}

    @property
    def cost_usd(self) -> float | None:
        return None if self.unpriced_models and not self._usd_by_id else self._total_usd

    def last_hour_usd(self, now: float) -> float | None:
        if self.cost_usd is None:
            return None
        recent = self._ids_by_time[bisect_left(self._ids_by_time, (now - _HOUR_SECONDS, "")) :]
        return sum(self._usd_by_id[request_id] for _, request_id in recent)

    def update(self, main: Iterable[Conversation], side: Iterable[Conversation], prices: PriceBook) -> None:
        is_main = dict.fromkeys(main, True) | dict.fromkeys(side, False)
        if prices is not self._prices or not self._read.keys() <= is_main.keys():
            self._prices = prices
            self._start_over()
        grown = False
        for conversation, in_context in is_main.items():
            for request in conversation.request_log[self._read.get(conversation, 0) :]:
                self._price(request)
                if in_context and request.billed.context_tokens is not None:
                    point = ContextPoint(request.time, request.billed.context_tokens)
                    self._points[request.billed.request_id], grown = point, True
            self._read[conversation] = len(conversation.request_log)
        if grown:
            self.timeline = _thinned(sorted(self._points.values(), key=lambda point: point.time))

    def _price(self, request: Request) -> None:
        request_id = request.billed.request_id
        usd = self._prices.cost(request.billed, request.time)
        if usd is None:
            self.unpriced_models.add(request.billed.model)
            return
        if request_id not in self._usd_by_id:
            insort(self._ids_by_time, (request.time, request_id))
        # Of two rows for one request, the smaller was written before the reply was complete.
        earlier_usd = self._usd_by_id.get(request_id, 0.0)
        self._usd_by_id[request_id] = max(usd, earlier_usd)
        self._total_usd += max(usd - earlier_usd, 0.0)


def _thinned(points: list[ContextPoint]) -> tuple[ContextPoint, ...]:
    """Few enough points to draw, keeping each stretch's peak and its end so that resets stay sharp."""
    if len(points) <= _TIMELINE_POINTS:
        return tuple(points)
    stride = 2 * len(points) // _TIMELINE_POINTS + 1
    stretches = (points[start : start + stride] for start in range(0, len(points), stride))
    kept = (point for run in stretches for point in (max(run, key=lambda each: each.tokens), run[-1]))
    return tuple(dict.fromkeys(kept))

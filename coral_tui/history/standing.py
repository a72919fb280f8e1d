"""Which lines of a session its agent still has in context."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from coral_tui.history.sources import Source
from harnesses import events as ev

Standing = Literal[
    "in context", "compacted", "abandoned branch", "earlier session", "subagent", "other session"
]


class _Step(Struct, gc=False):
    line: int
    parent: int  # its place in the list of steps
    speaks: bool
    kept_from_line: int | None  # for a compaction


class Outline:
    """The branches and compactions of one file, without its text."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._steps: list[_Step] = []
        self._places: dict[str | None, int] = {"": -1}  # an empty parent starts over from the root

    def add(self, record: ev.Record) -> None:
        step = _Step(record.line, self._places.get(record.parent_id, len(self._steps) - 1), False, None)
        for event in record.events:
            if isinstance(event, ev.Said):
                step.speaks |= event.role in ("user", "assistant")
            elif isinstance(event, ev.Compacted):
                kept = self._places.get(event.first_kept_id or None)
                step.kept_from_line = record.line if kept is None else self._steps[kept].line
        if record.id:
            self._places[record.id] = len(self._steps)
        self._steps.append(step)

    def standings(self) -> Callable[[int], Standing]:
        """The standing of any line, as of the records added so far."""
        if self._source.side_file:
            return lambda _: "subagent"
        if self._source.relation != "current":
            return lambda _: "earlier session" if self._source.relation == "earlier" else "other session"
        abandoned: set[int] = set()
        kept_from_line, at = 0, len(self._steps) - 1
        while at >= 0:
            step = self._steps[at]
            kept_from_line = kept_from_line or step.kept_from_line or 0
            passed_over = self._steps[step.parent + 1 : at]
            # Parallel tool calls also fork the chain, and all of those stay in context.
            if any(other.speaks for other in passed_over):
                abandoned.update(other.line for other in passed_over)
            at = step.parent

        def standing(line: int) -> Standing:
            if line in abandoned:
                return "abandoned branch"
            return "compacted" if line < kept_from_line else "in context"

        return standing

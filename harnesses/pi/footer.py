"""Pi's two footer rows: the folder and session name, then the session's totals and context."""

import re

from msgspec import Struct

from harnesses.events import Usage

_AMOUNT = r"\d{1,6}(?:\.\d)?[kM]?"
_FIRST_FIELD = re.compile(r"[↑↓RW$]\d|(?:\d+\.\d%|\?)/")
_TOTAL = re.compile(rf"([↑↓RW])({_AMOUNT}) ")
_AFTER_TOTALS = re.compile(r"[C$?\d]")
_CONTEXT = re.compile(rf"(?:^| )(?:(\d{{1,6}}\.\d)%|\?)/({_AMOUNT})(?: |$)")
_SIGNS = "↑↓RW"


class Footer(Struct, frozen=True):
    row: int
    place: str  # "~/project (branch) • session name"
    totals: tuple[str, ...]  # input, output, cache read and write, as far as the pane's width shows them
    context_percent: float | None
    window_tokens: int | None

    @property
    def folder(self) -> str | None:
        folder = re.sub(r" \(\S+\)$", "", self.place.partition(" • ")[0])
        return None if folder.endswith("...") else folder

    @property
    def nothing_billed(self) -> bool:
        return self.totals == ("0",) * len(_SIGNS)

    def shows(self, usage: Usage) -> bool:
        counts = (usage.input, usage.output, usage.cache_read, usage.cache_write)
        return all(shown == _rounded(count) for shown, count in zip(self.totals, counts, strict=False))


def find_footer(lines: list[str]) -> Footer | None:
    for row in reversed(range(len(lines) - 1)):
        if lines[row].startswith(("~", "/")) and _FIRST_FIELD.match(numbers := lines[row + 1]):
            context = _CONTEXT.search(numbers)
            percent = float(context[1]) if context and context[1] else None
            window = (_tokens(context[2]) or None) if context else None
            return Footer(row, lines[row].rstrip(), _totals(numbers), percent, window)
    return None


def _totals(numbers: str) -> tuple[str, ...]:
    """Pi leaves out a total of zero, so a missing one is known only if something later is shown."""
    shown, position = {}, 0
    while total := _TOTAL.match(numbers, position):
        shown[total[1]], position = total[2], total.end()
    known = _SIGNS
    if not _AFTER_TOTALS.match(numbers, position):
        known = _SIGNS[: max(map(_SIGNS.index, shown), default=-1) + 1]
    return tuple(shown.get(sign, "0") for sign in known)


def _tokens(amount: str) -> int:
    return round(float(amount.rstrip("kM")) * {"k": 1000, "M": 1_000_000}.get(amount[-1], 1))


def _rounded(count: int) -> str:
    """As JavaScript rounds: an exact half goes up, where Python would take the even neighbour."""
    if count < 1000:
        return str(count)
    unit, suffix = (1000, "k") if count < 1_000_000 else (1_000_000, "M")
    if count >= 10 * unit:
        return f"{(count + unit // 2) // unit}{suffix}"
    exact_half = count % (unit // 2) == unit // 4
    return f"{(count + exact_half) / unit:.1f}{suffix}"

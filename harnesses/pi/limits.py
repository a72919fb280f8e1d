"""Tells a provider's usage limit from its other errors. Pi passes on each provider's own words."""

import re

_LIMIT = re.compile(
    r"\b429\b|(?:rate|usage).?limit|quota|too many requests|resource.exhausted|credit balance"
    r"|insufficient (?:credits|balance)|out of (?:budget|extra usage)|allowance",
    re.IGNORECASE,
)
_WAIT = re.compile(r"in ~(\d{1,6}) min")


def is_limit(error: str) -> bool:
    return _LIMIT.search(error) is not None


def resets_at(error: str, time: float) -> float | None:
    wait = _WAIT.search(error)
    return time + 60 * int(wait[1]) if wait and time else None

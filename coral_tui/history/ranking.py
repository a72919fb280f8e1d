"""The order of hits. It needs no statistics of the whole history, so it is the same with any index."""

from coral_tui.history.entries import Entry, Role
from coral_tui.history.matching import Match

_ROLE_WEIGHTS: dict[Role, float] = {
    "user": 1.2,
    "assistant": 1.1,
    "summary": 1.0,
    "tool_result": 1.0,
    "tool_call": 0.9,
    "notice": 0.7,
}
_TYPICAL_CHARACTERS = 2000
_IN_ORDER_WEIGHT = 3.0
_RECENCY_WEIGHT = 0.5
_RECENCY_HALVES_SECONDS = 6 * 3600


def relevance(entry: Entry, match: Match) -> float:
    """As in BM25, repeats add less and less, and a long text needs more of them."""
    damping = 0.6 + 0.4 * (len(entry.text) / _TYPICAL_CHARACTERS) ** 0.5
    frequency = sum(count / (count + damping) for count in match.counts) / len(match.counts)
    return frequency * _ROLE_WEIGHTS[entry.role] * (_IN_ORDER_WEIGHT if match.in_order else 1)


def score(relevance: float, age_seconds: float) -> float:
    return relevance * (1 + _RECENCY_WEIGHT / (1 + age_seconds / _RECENCY_HALVES_SECONDS))

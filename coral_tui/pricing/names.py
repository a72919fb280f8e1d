"""The many spellings of one model's name."""

import re

_WINDOW_SUFFIX = re.compile(r"\[\w+\]$")
_DATE = re.compile(r"[-@]20\d\d-?\d\d-?\d\d(?!\d)")
_BEDROCK_AFFIXES = re.compile(r"^(?:[\w-]+\.)?anthropic\.|-v\d+:\d+$|(?<=\d)-v1$")
# Release labels and reasoning efforts do not change the price.
_LABELS = re.compile(r"-(?:preview(?:-\d\d-\d\d(?:\d\d)?)?|latest|thinking|high|medium|low)\b")


def without_window(model: str) -> str:
    return _WINDOW_SUFFIX.sub("", model.strip().lower())


def bare(model: str) -> str:
    """`model` with no window suffix, provider or date."""
    return _DATE.sub("", _BEDROCK_AFFIXES.sub("", without_window(model).rpartition("/")[2]))


def same_model(one: str, other: str) -> bool:
    """Whether two names have the same words and version, as claude-4.5-haiku and claude-haiku-4-5 do."""
    return _identity(one) == _identity(other)


def _identity(model: str) -> tuple[list[str], str]:
    name = _LABELS.sub("", bare(model))
    return sorted(re.findall(r"[a-z]+", name)), ".".join(re.findall(r"\d+", name)).removesuffix(".0")

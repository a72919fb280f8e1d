"""Turns the API's usage numbers into billed requests."""

from harnesses import events as ev
from harnesses.claude.rows import Tokens

_CACHE_SECONDS = {"5m": 300, "1h": 3600}


def bill(
    request_id: str, model: str, tokens: Tokens, purpose: ev.Purpose, cache_requested: str | None = None
) -> list[ev.Billed]:
    """The request, then whatever the server ran on its behalf, such as an advisor model."""
    usage = latest = _usage(tokens)
    extras = []
    # The top-level numbers sum the "message" iterations and leave out the rest.
    for index, iteration in enumerate(tokens.iterations or ()):
        if iteration.type in ("message", "fallback_message"):
            latest = _usage(iteration)
        else:
            extras.append(
                ev.Billed(f"{request_id}:{index}", iteration.model or model, _usage(iteration), "side")
            )
    context_tokens = (latest.prompt or None) if purpose == "turn" else None
    cache_seconds = _CACHE_SECONDS.get(cache_requested or _lifetime_written(tokens))
    return [ev.Billed(request_id, model, usage, purpose, context_tokens, cache_seconds), *extras]


def _usage(tokens: Tokens) -> ev.Usage:
    split = tokens.cache_creation
    for_an_hour = (split.ephemeral_1h_input_tokens or 0) if split else 0
    return ev.Usage(
        tokens.input_tokens or 0,
        tokens.cache_read_input_tokens or 0,
        max((tokens.cache_creation_input_tokens or 0) - for_an_hour, 0),
        for_an_hour,
        tokens.output_tokens or 0,
    )


def _lifetime_written(tokens: Tokens) -> str:
    """Where a request wrote both kinds, the shorter one covers the end of the conversation."""
    split = tokens.cache_creation
    if split and split.ephemeral_5m_input_tokens:
        return "5m"
    return "1h" if split and split.ephemeral_1h_input_tokens else ""

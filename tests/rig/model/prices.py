"""List prices in dollars per million tokens, kept apart from the product's so that each checks the other."""

from typing import NamedTuple


class Price(NamedTuple):
    input: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    output: float
    # A prompt longer than this bills the whole request at the two factors.
    line_tokens: float = float("inf")
    prompt_factor: float = 1
    output_factor: float = 1


PRICES = {
    "claude-haiku-5-5": Price(0.1, 0.01, 0.125, 0.2, 0.5, 100_000, 5, 5),
    "claude-opus-5-5": Price(4, 0.2, 5, 8, 20),
    "claude-opus-5-6": Price(4, 0.2, 5, 8, 20),
    "claude-sonnet-5-5": Price(2, 0.1, 2.5, 4, 10),
    "claude-sonnet-5-6": Price(2, 0.1, 2.5, 4, 10),
    "gpt-6-luna": Price(0.1, 0.01, 0.125, 0.125, 0.5, 272_000, 2, 1.5),
    "gpt-6.2-sol": Price(2, 0.1, 2.5, 2.5, 10, 272_000, 2, 1.5),
    "gpt-6.3-astra": Price(8, 0.4, 10, 10, 40, 272_000, 2, 1.5),
}


def cost_dollars(model, usage):
    price = PRICES[model]
    prompt = (
        usage.input * price.input
        + usage.cache_read * price.cache_read
        + usage.cache_write * price.cache_write
        + usage.cache_write_1h * price.cache_write_1h
    )
    output = usage.output * price.output
    if usage.prompt_tokens > price.line_tokens:
        prompt, output = prompt * price.prompt_factor, output * price.output_factor
    return (prompt + output) / 1e6

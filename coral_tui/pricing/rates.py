"""One model's prices, and the arithmetic on them."""

from msgspec import Struct

from harnesses.events import Usage

MILLION = 1_000_000


class Rates(Struct, frozen=True):
    """Dollars per token."""

    input: float
    cache_read: float
    cache_write_5m: float
    cache_write_1h: float
    output: float
    long: "Rates | None" = None  # what the whole request is billed at, past the line
    long_above_tokens: int | None = None  # the line
    window_tokens: int | None = None

    def for_prompt(self, prompt_tokens: int) -> "Rates":
        """The tier that bills a prompt of this size, cached tokens included."""
        if self.long is None or self.long_above_tokens is None or prompt_tokens <= self.long_above_tokens:
            return self
        return self.long.for_prompt(prompt_tokens)

    def cost(self, usage: Usage) -> float:
        """The price of one request. A sum of requests could land in the wrong tier."""
        tier = self if self.long is None else self.for_prompt(usage.prompt)
        return (
            usage.input * tier.input
            + usage.cache_read * tier.cache_read
            + usage.cache_write_5m * tier.cache_write_5m
            + usage.cache_write_1h * tier.cache_write_1h
            + usage.output * tier.output
        )

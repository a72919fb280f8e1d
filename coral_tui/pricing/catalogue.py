"""List prices, from the data that ships with genai-prices. Importing this takes a quarter of a second."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache

from genai_prices.data_snapshot import find_provider_by_id, get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, Provider, TieredPrices

from coral_tui.pricing import names
from coral_tui.pricing.rates import MILLION, Rates

_MAX_NAME_CHARACTERS = 300
_LATEST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


def list_rates(model: str, at: float) -> Rates | None:
    found = _find_model(model)
    if found is None:
        return None
    prices = found.get_prices(datetime.fromtimestamp(min(max(at, 0), _LATEST_TIME), UTC))
    if prices.input_mtok is None:
        return None
    return _rates(prices, 0, found.context_window)


@lru_cache(maxsize=1024)
def _find_model(model: str) -> ModelInfo | None:
    if len(model) > _MAX_NAME_CHARACTERS:
        return None
    providers = get_snapshot().providers
    for provider, name in _places_to_look(names.without_window(model), providers):
        found = provider.find_model(name, all_providers=providers)
        # The catalogue matches many names by their start alone, and so would take
        # claude-opus-4-10 for claude-opus-4-1. Such a match also accepts any other ending.
        if found and (not found.is_match(name + "?") or names.same_model(name, found.id)):
            return found
    return None


def _places_to_look(model: str, providers: list[Provider]) -> Iterator[tuple[Provider, str]]:
    """The seller that the name states, if any, and then the model's maker."""
    seller_id, _, rest = model.partition("/")
    if "anthropic.claude" in model:
        seller_id, rest = "aws", model.rpartition("/")[2]
    if rest and (seller := find_provider_by_id(providers, seller_id)):
        yield seller, rest
    for name in (model, model.rpartition("/")[2], names.bare(model)):
        for maker in providers:
            if maker.model_match and maker.model_match.is_match(name):
                yield maker, name


def _rates(prices: ModelPrice, prompt_tokens: int, window_tokens: int | None) -> Rates:
    """The tier for a prompt of `prompt_tokens`, linked to those above it."""
    lines: set[int] = set()

    def per_token(key: str, otherwise: float) -> float:
        price = getattr(prices, key)
        if isinstance(price, TieredPrices):
            lines.update(tier.start for tier in price.tiers if tier.start >= prompt_tokens)
            price = [price.base, *(tier.price for tier in price.tiers if tier.start < prompt_tokens)][-1]
        return otherwise if price is None else float(price / MILLION)

    uncached = per_token("input_mtok", 0)
    read = per_token("cache_read_mtok", uncached)
    write_5m = per_token("cache_write_mtok", uncached)
    write_1h = per_token("cache_write_1h_mtok", write_5m)
    output = per_token("output_mtok", 0)
    line = min(lines, default=None)
    long = None if line is None else _rates(prices, line + 1, window_tokens)
    return Rates(uncached, read, write_5m, write_1h, output, long, line, window_tokens)

"""Finding the rates for a model: the user's own first, then list prices."""

from collections.abc import Mapping

from msgspec import structs

from coral_tui.pricing import names
from coral_tui.pricing.rates import MILLION, Rates
from coral_tui.settings import PriceOverride
from harnesses.events import Billed

# List prices change at midnight UTC, and off-peak prices on the half hour.
_PRICE_PERIOD_SECONDS = 1800
_NO_CACHE_DISCOUNT = Rates(input=1, cache_read=1, cache_write_5m=1, cache_write_1h=1, output=1)


class PriceBook:
    def __init__(self, overrides: Mapping[str, PriceOverride] | None = None) -> None:
        self._overrides = {model.strip().lower(): price for model, price in (overrides or {}).items()}
        self._known: dict[tuple[str, float], Rates | None] = {}

    def rates(self, model: str, at: float) -> Rates | None:
        """The rates in force at epoch second `at`, or None for an unknown model."""
        key = (model, at // _PRICE_PERIOD_SECONDS)
        try:
            return self._known[key]
        except KeyError:
            rates = self._known[key] = self._look_up(model, at)
            return rates

    def cost(self, billed: Billed, at: float) -> float | None:
        """Dollars for one request, or None if nobody knows its price."""
        if rates := self.rates(billed.model, at):
            return rates.cost(billed.usage)
        # A harness reports zero for a model whose price it does not know either.
        return billed.reported_usd or None

    def _look_up(self, model: str, at: float) -> Rates | None:
        from coral_tui.pricing.catalogue import list_rates  # Slow to import.

        listed = list_rates(model, at)
        plain = names.without_window(model)
        for name in (model.lower(), plain, plain.rpartition("/")[2], names.bare(model)):
            if name in self._overrides:
                return _own_rates(self._overrides[name], listed)
        return listed


def _own_rates(price: PriceOverride, listed: Rates | None) -> Rates:
    """A cache price that is left out keeps its listed ratio to input."""
    ratios = listed if listed and listed.input else _NO_CACHE_DISCOUNT

    def cached(stated: float | None, listed_rate: float) -> float:
        return (price.input * listed_rate / ratios.input if stated is None else stated) / MILLION

    write_5m = cached(price.cache_write, ratios.cache_write_5m)
    write_1h = cached(price.cache_write_1h, ratios.cache_write_1h)
    rates = Rates(
        input=price.input / MILLION,
        cache_read=cached(price.cache_read, ratios.cache_read),
        cache_write_5m=write_5m,
        cache_write_1h=max(write_1h, write_5m) if price.cache_write_1h is None else write_1h,
        output=price.output / MILLION,
        window_tokens=price.window_tokens or (listed.window_tokens if listed else None),
    )
    if price.long_input is None or price.long_output is None:
        return rates
    rise = price.long_input / price.input if price.input else 1
    long = structs.replace(
        rates,
        input=price.long_input / MILLION,
        cache_read=rates.cache_read * rise,
        cache_write_5m=rates.cache_write_5m * rise,
        cache_write_1h=rates.cache_write_1h * rise,
        output=price.long_output / MILLION,
    )
    return structs.replace(rates, long=long, long_above_tokens=price.long_above_tokens)

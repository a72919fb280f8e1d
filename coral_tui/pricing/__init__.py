"""What a request costs, at the user's own prices or at list prices."""

from coral_tui.pricing.book import PriceBook
from coral_tui.pricing.rates import Rates

__all__ = ["PriceBook", "Rates"]

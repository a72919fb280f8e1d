import subprocess
import sys
from datetime import UTC, datetime

import genai_prices
import pytest
from genai_prices.data import providers
from hypothesis import given
from hypothesis import strategies as st

from coral_tui.pricing import PriceBook, catalogue
from coral_tui.settings import PriceOverride
from harnesses.events import Billed, Usage

NOW = datetime(2027, 1, 2, 12, tzinfo=UTC).timestamp()
M = 1_000_000
TIERED = PriceOverride(0.1, 0.4, 0.01, 0.125, long_above_tokens=272_000, long_input=0.2, long_output=0.6)


def cost(model, usage, overrides=None, reported=None, at=NOW):
    return PriceBook(overrides).cost(Billed("id", model, usage, reported_usd=reported), at)


@pytest.mark.parametrize(
    ("model", "usage", "usd"),
    [
        # What Claude Code's own running total implies.
        ("claude-opus-5-6", Usage(input=M), 4),
        ("claude-opus-5-6", Usage(output=M), 20),
        ("claude-opus-5-6", Usage(cache_write_5m=M), 5),
        ("claude-opus-5-6", Usage(cache_write_1h=M), 8),
        ("claude-opus-5-6", Usage(cache_read=M), 0.2),
        ("claude-sonnet-5-6", Usage(input=M), 2),
        ("claude-sonnet-5-6", Usage(output=M), 10),
        ("claude-sonnet-5-6", Usage(cache_write_1h=M), 4),
        ("claude-sonnet-5-6", Usage(cache_read=M), 0.1),
        # Input at $5: a write costs 1.25 times that for five minutes, and twice for an hour.
        ("claude-opus-4-5", Usage(cache_write_5m=600_000, cache_write_1h=400_000), 7.75),
        ("claude-opus-4-5", Usage(cache_write_5m=M), 6.25),
        # $3 and $15 up to 200k, then $6, $22.50 and $0.60 a read, for the whole request.
        ("claude-sonnet-4-5", Usage(input=200_000, output=1000), 0.615),
        ("claude-sonnet-4-5", Usage(input=1000, cache_read=200_000, output=1000), 0.1485),
    ],
)
def test_list_prices(model, usage, usd):
    assert cost(model, usage) == pytest.approx(usd)


@pytest.mark.parametrize(
    ("usage", "usd"),
    [
        (Usage(input=270_000, cache_read=5000, cache_write_5m=3000), 0.05485),
        (Usage(input=272_000), 0.0272),
        (Usage(input=272_000, output=M), 0.4272),
        (Usage(input=272_001, output=M), 0.6544002),
    ],
)
def test_the_whole_prompt_picks_the_tier(usage, usd):
    assert cost("house-model", usage, {"house-model": TIERED}) == pytest.approx(usd)


def test_a_hundred_sessions_of_totals():
    opus = Usage(119_064, 14_311_250_268, 64_052_997, 109_301_052, 8_759_383)
    sonnet = Usage(75_096, 9_263_765_319, 26_737_793, 81_836_221, 5_542_658)
    assert round(cost("claude-opus-5-5", opus) + cost("claude-sonnet-5-5", sonnet), 2) == 5608.73


def test_rates_name_the_window_and_the_price_line():
    rates = PriceBook().rates("gpt-5.5", NOW)
    assert (rates.window_tokens, rates.long_above_tokens) == (M, 272_000)
    assert rates.long.input == 2 * rates.input
    assert PriceBook().rates("claude-opus-5-6", NOW).long is None


@pytest.mark.parametrize(
    ("spelling", "model"),
    [
        ("claude-opus-5-6[1m]", "claude-opus-5-6"),
        ("Claude-Opus-5-6[1M]", "claude-opus-5-6"),
        ("anthropic/claude-opus-5-6", "claude-opus-5-6"),
        ("my-gateway/claude-opus-5-6", "claude-opus-5-6"),
        ("claude-opus-5-5@20261001", "claude-opus-5-5"),
        ("claude-haiku-4-5-20251001", "claude-haiku-4-5"),
        ("claude-4.5-haiku", "claude-haiku-4-5"),
        ("claude-sonnet-4-20250514", "claude-sonnet-4-0"),
        ("claude-3-5-haiku-20241022", "claude-3-5-haiku-latest"),
        ("openai/gpt-5.5", "gpt-5.5"),
        ("gpt-6.3-astra-2026-12-01", "gpt-6.3-astra"),
        ("gpt-5.1-codex-max", "gpt-5.1"),
        ("models/gemini-3.7-flash", "gemini-3.7-flash"),
    ],
)
def test_spellings_of_one_model(spelling, model):
    assert PriceBook().rates(spelling, NOW) == PriceBook().rates(model, NOW) is not None


def test_bedrock_names_get_bedrock_prices():
    assert cost("global.anthropic.claude-opus-4-6-v1:0", Usage(input=1000)) == pytest.approx(0.005)
    assert cost("us.anthropic.claude-opus-4-6-v1[1m]", Usage(input=1000)) == pytest.approx(0.0055)


@pytest.mark.parametrize(
    "model",
    [
        "",
        "<synthetic>",
        "house-model",
        "claude-opus-9",
        "claude-opus-4-10",
        "claude-opus-4-6-turbo",
        "claude-2000",
        "not-claude-v2",
        "gemini-3.7-flash-ultra",
        "gpt-5-nano-max",
        "gpt-7",
        "anthropic/",
        pytest.param("claude-opus-4-6" * 10_000, id="huge"),
    ],
)
def test_an_unknown_model_is_unpriced_and_never_taken_for_another(model):
    assert cost(model, Usage(input=M)) is None


def test_the_order_is_override_then_list_then_reported():
    usage, own = Usage(input=M), {"claude-opus-5-6": PriceOverride(1, 2)}
    assert cost("claude-opus-5-6", usage, own, reported=9) == pytest.approx(1)
    assert cost("claude-opus-5-6", usage, reported=9) == pytest.approx(4)
    assert cost("house-model", usage, reported=9) == 9
    assert cost("house-model", usage, reported=0.0) is None
    assert cost("house-model", usage, {"house-model": PriceOverride(0, 0)}) == 0


@pytest.mark.parametrize("model", ["house", "HOUSE[1m]", "lab/house", "house-20260101"])
def test_an_override_covers_other_spellings(model):
    assert cost(model, Usage(output=M), {"House": PriceOverride(1, 2)}) == pytest.approx(2)


def test_cache_prices_left_out_keep_their_listed_ratio_or_equal_input():
    own = dict.fromkeys(["claude-opus-5-6", "house"], PriceOverride(2, 10))
    usage = Usage(cache_read=M, cache_write_5m=M, cache_write_1h=M)
    assert cost("claude-opus-5-6", usage, own) == pytest.approx(0.1 + 2.5 + 4)
    assert cost("house", usage, own) == pytest.approx(6)
    assert PriceBook(own).rates("claude-opus-5-6", NOW).window_tokens == M


def test_one_book_follows_a_price_change():
    book, request = PriceBook(), Billed("id", "o3", Usage(input=M))
    cut = datetime(2025, 6, 10, tzinfo=UTC).timestamp()
    assert [book.cost(request, at) for at in (cut - 1, cut, -1, 1e30)] == pytest.approx([10, 2, 10, 2])


def test_the_catalogue_is_not_asked_per_request(monkeypatch):
    asked = []
    monkeypatch.setattr(catalogue, "list_rates", lambda model, at: asked.append(model))
    book = PriceBook()
    for second in range(1000):
        book.rates("house", NOW + second)
    assert asked == ["house"]


def test_importing_pricing_loads_nothing_slow():
    code = "import sys, coral_tui.pricing; print({'genai_prices', 'tomlkit'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


LISTED = [
    (provider.id, model.id)
    for provider in providers
    if provider.id in ("anthropic", "openai", "google", "deepseek", "x-ai")
    for model in provider.models
    if provider.find_model(model.id) is model and model.get_prices(datetime.now(UTC)).input_mtok
]
counts = st.integers(0, 150_000)


@given(st.sampled_from(LISTED), st.builds(Usage, *[counts] * 5), st.floats(NOW - 800 * 86400, NOW))
def test_agrees_with_the_catalogues_own_arithmetic(listed, usage, at):
    provider, model = listed
    theirs = genai_prices.calc_price(
        genai_prices.Usage(
            input_tokens=usage.prompt,
            cache_read_tokens=usage.cache_read,
            cache_write_tokens=usage.cache_write,
            cache_write_1h_tokens=usage.cache_write_1h,
            output_tokens=usage.output,
        ),
        model,
        provider_id=provider,
        genai_request_timestamp=datetime.fromtimestamp(at, UTC),
    )
    assert cost(f"{provider}/{model}", usage, at=at) == pytest.approx(float(theirs.total_price))

"""The stand-in's cache and prices, against answers worked out by hand."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rig.model.cache import PrefixCache
from tests.rig.model.prices import cost_dollars
from tests.rig.model.request import Block, Usage


def block(letter, tokens=2000, mark=None):
    return Block("user", "text", letter * 4 * tokens, cache_seconds=mark)


@pytest.fixture
def cache():
    return PrefixCache()


def test_only_the_marked_prefix_is_written(cache):
    assert cache.bill_marked("m", [block("a", mark=300), block("b")], 0) == Usage(2000, cache_write=2000)


def test_the_next_request_reads_up_to_the_earlier_mark(cache):
    cache.bill_marked("m", [block("a"), block("b", mark=300)], 0)
    usage = cache.bill_marked("m", [block("a"), block("b"), block("c", 10, mark=300)], 1)
    assert usage == Usage(cache_read=4000, cache_write=10)


def test_an_edit_loses_everything_after_the_mark_before_it(cache):
    cache.bill_marked("m", [block("a", mark=300), block("b"), block("c"), block("d", mark=300)], 0)
    usage = cache.bill_marked("m", [block("a", mark=300), block("b"), block("X"), block("d", mark=300)], 1)
    assert usage == Usage(cache_read=2000, cache_write=6000)


@pytest.mark.parametrize(("added", "read"), [(20, 2000), (21, 0)])
def test_a_lookup_goes_back_twenty_blocks(cache, added, read):
    cache.bill_marked("m", [block("a", mark=300)], 0)
    blocks = [block("a"), *[block("b", 1)] * (added - 1), block("c", 1, mark=300)]
    assert cache.bill_marked("m", blocks, 1).cache_read == read


@pytest.mark.parametrize("lifetime", [300, 3600])
def test_each_read_renews_the_lifetime(cache, lifetime):
    times = [0, lifetime - 1, 2 * lifetime - 2, 3 * lifetime - 2]
    reads = [cache.bill_marked("m", [block("a", mark=lifetime)], now).cache_read for now in times]
    assert reads == [0, 2000, 2000, 0]


def test_writes_are_split_by_lifetime(cache):
    usage = cache.bill_marked("m", [block("a", mark=3600), block("b", 500, mark=300)], 0)
    assert usage == Usage(cache_write=500, cache_write_1h=2000)


def test_a_short_prompt_is_not_cached(cache):
    assert [cache.bill_marked("m", [block("a", 1000, mark=300)], 0) for _ in range(2)] == [Usage(1000)] * 2


def test_models_do_not_share_a_cache(cache):
    cache.bill_automatic("m", [block("a")], 0)
    assert cache.bill_automatic("other", [block("a")], 1).cache_read == 0


@pytest.mark.parametrize(("now", "read"), [(1799, 4000), (1800, 0)])
def test_the_automatic_rule_reads_any_shared_prefix_for_thirty_minutes(cache, now, read):
    cache.bill_automatic("m", [block("a"), block("b"), block("c")], 0)
    usage = cache.bill_automatic("m", [block("a"), block("b"), block("X")], now)
    assert usage == Usage(cache_read=read, cache_write=6000 - read)


blocks = st.builds(
    block, st.sampled_from("ab"), st.sampled_from([1, 1500]), st.sampled_from([None, 300, 3600])
)


@given(st.lists(st.lists(blocks, min_size=1, max_size=6), max_size=8), st.booleans())
def test_every_token_is_billed_exactly_once(prompts, marked):
    cache = PrefixCache()
    bill = cache.bill_marked if marked else cache.bill_automatic
    for number, prompt in enumerate(prompts):
        usage = bill("m", prompt, number * 200)
        assert usage.prompt_tokens == sum(part.tokens for part in prompt)
        assert min(vars(usage).values()) >= 0


def test_each_kind_of_token_has_its_price():
    usage = Usage(input=1000, cache_read=100_000, cache_write=2000, cache_write_1h=3000, output=500)
    assert cost_dollars("claude-opus-5-6", usage) == pytest.approx(0.004 + 0.02 + 0.01 + 0.024 + 0.01)


def test_the_whole_request_costs_more_past_the_price_line():
    at_line = Usage(cache_read=272_000, output=1000)
    assert cost_dollars("gpt-6.3-astra", at_line) == pytest.approx(0.1088 + 0.04)
    assert cost_dollars("gpt-6.3-astra", replace(at_line, input=1000)) == pytest.approx(0.2176 + 0.016 + 0.06)

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from coral_tui.errors import UsageError
from coral_tui.history.matching import Query, fold, word_parts

CHINESE = "重跑gen-itgc后50条悬空引用清零"
tricky_text = st.text('aAbBéÉßİΣς1_-./" \n悬が\u0301', max_size=30) | st.text(max_size=30)


@pytest.mark.parametrize(
    ("arguments", "text", "other_text"),
    [
        (["POL-358"], "see pol-358.", "POL 358"),
        (["src/a.py"], "/shop/src/a.py:3", "src/aXpy"),
        (["a.py"], "src/a.py", "data.py"),
        (["TODO: fix"], "# TODO: fix it", "TODO fix"),
        (["AND"], "this AND that", "band"),
        (['"unclosed'], "an unclosed quote", "closed"),
        (['"two words'], "words, two", "two"),
        (['"retry limit"'], "retry\n  limit", "limit the retry"),
        (["retry limit"], "limit the retry", "retry"),
        (["retry limit", "x"], "x retry limit", "x limit retry"),
        (['name="x"'], 'name="x"', "name=x"),
        (["user"], "get_user_name", "superuser"),
        (["username"], "getUserName", "user name"),
        (["server"], "HTTPServer", "observer"),
        (["migrat"], "migrations", "emigrate"),
        (["cafe"], "CAFÉ", "caf"),
        (["café"], "cafe\u0301", "caf"),
        (["悬空引用"], CHINESE, "悬空 引用"),
        (["悬空"], CHINESE, "空悬"),
        (["itgc"], CHINESE, "gitgc"),
        (["=>"], "a=>b", "a=b"),
        (["(.*"], "f(.*)", "f(x)"),
    ],
)
def test_a_query_is_literal_text(arguments, text, other_text):
    query = Query(arguments)
    assert query.may_match(text)
    assert query.match(text)
    assert not query.match(other_text)


@pytest.mark.parametrize("arguments", [[], [" "], ["\x1b[0m"], ["a" * 1001]])
def test_an_empty_or_huge_query_is_refused(arguments):
    with pytest.raises(UsageError):
        Query(arguments)


@given(tricky_text)
def test_folding_keeps_positions(text):
    assert len(fold(text)) == len(text)


@given(st.lists(st.text("abAB1_-./é悬", min_size=1), min_size=1, max_size=6))
def test_text_is_found_by_its_own_words(words):
    assert Query(words[::-1]).match(" ".join(words))


@settings(max_examples=1000)
@given(tricky_text, st.integers(0, 8), st.integers(1, 8), st.sampled_from([str, str.upper, str.lower]))
def test_neither_the_quick_test_nor_the_word_parts_miss_a_match(text, start, size, recase):
    piece = recase(text[start : start + size])
    assume(piece.strip() and piece.replace("\n", "").isprintable())
    query = Query([piece])
    if query.match(text):
        assert query.may_match(text)
        parts = word_parts(text)
        assert all(any(part.startswith(prefix) for part in parts) for prefix in query.word_prefixes())

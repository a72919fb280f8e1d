import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harnesses.json_edits import with_item, with_key, without_items, without_key

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)
PLACE = ("hooks", "Start")


def is_ours(item):
    return isinstance(item, dict) and "coral" in item


@given(
    st.dictionaries(st.text(max_size=3), VALUES, min_size=1),
    st.lists(VALUES, max_size=3),
    st.sampled_from([None, 0, 2, 4, "\t"]),
    st.booleans(),
    st.sampled_from(["", "\n"]),
)
def test_removing_what_was_added_gives_the_same_text(root, theirs, indent, ascii_only, end):
    root |= {"hooks": {"Start": theirs}} if theirs else {}
    text = json.dumps(root, indent=indent, ensure_ascii=ascii_only) + end
    added = with_key(with_item(text, PLACE, {"coral": [1]}, is_ours), ("plugins", "coral"), True)
    assert json.loads(added) == root | {
        "hooks": {"Start": [*theirs, {"coral": [1]}]},
        "plugins": {"coral": True},
    }
    assert with_item(added, PLACE, {"coral": [1]}, is_ours) == added
    assert without_key(without_items(added, PLACE, is_ours), ("plugins", "coral")) == text


def test_hand_written_layout_stays():
    text = '\ufeff{\n\t"allow" : ["é", "\\u00e9"],\n\n\t"n": 1.50\n}'
    assert with_key(text, ("a", "b"), "ü") == text[:-2] + ',\n\n\t"a": {\n\t\t"b": "ü"\n\t}\n}'


def test_an_older_item_of_ours_is_replaced_where_it_stands():
    text = '{"hooks": {"Start": [{"coral": 1}, "theirs", {"coral": 2}]}}'
    assert with_item(text, PLACE, {"coral": 3}, is_ours) == '{"hooks": {"Start": [{"coral": 3}, "theirs"]}}'


def test_a_file_with_nothing_left_goes():
    assert without_key(with_key(None, PLACE, 1), PLACE) is None
    assert without_key("{}", PLACE) == "{}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n// note\n"a": 1}', "line 2 is not valid JSON"),
        ("[]", "does not hold a JSON object"),
        ('{"hooks": 3}', "hooks is not an object"),
        ('{"hooks": {"Start": {}}}', "hooks.Start is not a list"),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_edited_says_why(text, cause):
    with pytest.raises(ValueError, match=cause):
        with_item(text, PLACE, {"coral": 1}, is_ours)

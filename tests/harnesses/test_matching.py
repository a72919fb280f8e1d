import textwrap

from hypothesis import given
from hypothesis import strategies as st

from harnesses.conversation import Conversation
from harnesses.events import Record, Said
from harnesses.matching import best_matches, contested, eliminate, shows_latest

SHARED = "Done. The change is in place and the tests pass."


def talk(*texts):
    conversation = Conversation()
    conversation.add(Record([Said("assistant", text) for text in texts]))
    return conversation


@given(width=st.integers(5, 120))
def test_a_message_is_found_at_any_width(width):
    text = "The tokenizer drops the last character of every heredoc, 包括中文的内容."
    talks = {"a": talk(text), "b": talk("The linker cannot find libssl on this machine.")}
    assert best_matches(textwrap.wrap(text, width), talks) == {"a"}


def test_rendered_markdown_matches_its_source():
    source = "## Next steps\n\n* Run **the whole** `pytest` suite\n* Read [the guide](https://example.com/g)"
    screen = [" Next steps", "", " • Run the whole pytest suite", " • Read the guide"]
    assert best_matches(screen, {"a": talk(source), "b": talk(SHARED)}) == {"a"}


def test_a_shared_message_decides_nothing():
    talks = {"a": talk("fix the parser", SHARED), "b": talk("write the manual", SHARED)}
    assert best_matches([SHARED], talks) == {"a", "b"}
    assert best_matches(["> write the manual", SHARED], talks) == {"b"}


def test_a_parent_is_told_from_its_fork():
    talks = {"parent": talk(SHARED), "fork": talk(SHARED, "now rename the module")}
    assert best_matches([SHARED], talks) == {"parent"}
    assert best_matches([SHARED, "now rename the module"], talks) == {"fork"}


def test_short_or_absent_messages_are_no_evidence():
    assert best_matches(["ok, yes"], {"a": talk("ok", "yes"), "b": talk(SHARED), "c": talk()}) == set()


def test_only_the_newest_message_counts_as_the_latest():
    assert shows_latest([SHARED], talk("fix the parser", SHARED))
    assert not shows_latest([SHARED], talk(SHARED, "fix the parser"))
    assert not shows_latest([SHARED], talk())


def test_elimination_runs_down_a_chain():
    left = eliminate({1: "abc", 2: "ab", 3: "a", 4: ""})
    assert left == {1: {"c"}, 2: {"b"}, 3: {"a"}, 4: set()}
    assert contested(left) == set()


def test_a_real_tie_stays_one():
    assert contested(eliminate({1: "ab", 2: "ab", 3: "c", 4: "c", 5: "d"})) == {1, 2, 3, 4}


def test_two_panes_left_with_one_candidate_are_both_in_doubt():
    assert contested(eliminate({1: "a", 2: "ab", 3: "ab"})) == {2, 3}


@given(st.dictionaries(st.integers(0, 5), st.sets(st.integers(0, 5))))
def test_elimination_never_invents_empties_or_shares(candidates):
    left = eliminate(candidates)
    assert all(left[pane] <= keys and bool(left[pane]) == bool(keys) for pane, keys in candidates.items())
    settled = [key for pane in left.keys() - contested(left) for key in left[pane]]
    assert len(settled) == len(set(settled))

"""Queued texts arrive once, in order, as plain text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coral_tui.errors import UsageError
from coral_tui.reset import texts
from coral_tui.store.outbox import MAX_TEXT_BYTES, MAX_WAITING_MESSAGES, cancel_deliveries, get_delivery
from tests.demo.fake import FakeAgent
from tests.supervision.resetting import Resetter


@pytest.fixture
def agent(tmux):
    return FakeAgent(tmux, session="work", context_tokens=20_000, turn_seconds=0)


@pytest.fixture
def resetter(agent, coral, monkeypatch):
    return Resetter(coral, monkeypatch)


def test_messages_wait_for_a_draft_and_then_arrive_in_order(agent, resetter):
    agent.cue("type", "merge PR #10")
    messages = ["Again.", "Again.", "-" + "x y\n" * 10_000 + ";"]
    for text in messages:
        resetter.queue(text)
    assert not resetter.go_on()
    assert agent.received == b""
    agent.pane.press("C-u")
    resetter.finish()
    assert agent.submitted == messages
    assert agent.pane.tmux.run("list-buffers") == ""


@pytest.mark.parametrize(("key", "submitted"), [("Enter", "Run the tests. Now"), ("C-u", "Run the tests.")])
def test_a_person_who_types_after_the_paste_wins(agent, resetter, key, submitted):
    agent.change(after_paste=[("type", " Now")])
    delivery = resetter.queue("Run the tests.")
    assert not resetter.go_on()
    assert not resetter.go_on()
    assert b"\r" not in agent.received
    agent.pane.press(key)
    resetter.finish()
    assert agent.submitted == [submitted]
    assert get_delivery(resetter.state, delivery.id).step == "delivered"


def test_a_cancelled_message_is_not_typed(agent, resetter):
    resetter.queue("Never mind.")
    resetter.queue(texts.NUDGE, "nudge")
    assert cancel_deliveries(resetter.state, resetter.key, "message") == 1
    resetter.finish()
    assert agent.submitted == [texts.NUDGE]


def test_the_limits(resetter):
    for text, told in ((" \x1b[0m\n", "no text"), ("x" * (MAX_TEXT_BYTES + 1), "at most")):
        with pytest.raises(UsageError, match=told):
            resetter.queue(text)
    for _ in range(MAX_WAITING_MESSAGES):
        resetter.queue("Hello.")
    with pytest.raises(UsageError, match="already wait"):
        resetter.queue("Hello.")


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("Mail a@b.c about node_modules/@types, for $5", "Mail a@b.c about node_modules/@types, for $5"),
        (" \x1b[0m!rm x", "Message:\n!rm x"),
        ("/clear", "Message:\n/clear"),
        ("exit", "Message:\nexit"),
        ("see @a.py\r\n\tnow", "see \\@a.py\n    now"),
        ("ask @bob", "ask \\@bob\n(End of message.)"),
        ("a\\", "a\\\n(End of message.)"),
        ("a\x1b[201~\rb", "a\nb"),
        ("look:\nshot.png", "look:\n`shot.png`"),
    ],
)
def test_the_normalisation(text, typed):
    assert texts.plain(text) == typed


@given(
    st.lists(st.sampled_from([*"!/@\\ \t\r\n\x1b\x9b\x03a[", "\x1b[201~", "\ufeff", "x.png"])).map("".join)
)
def test_no_text_stays_active(text):
    typed = texts.plain(text)
    assert not re.search(r"\A[\s\ufeff]*[!/]|(?<!\S)@\S|[\x00-\x09\x0b-\x1f\x7f-\x9f]|\\\Z", typed)
    assert texts.plain(typed) == typed

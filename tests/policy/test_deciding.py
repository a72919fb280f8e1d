from math import inf
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from coral_tui.policy.deciding import decide
from coral_tui.policy.resetting import limit_tokens
from coral_tui.policy.situation import Situation
from coral_tui.settings import ResetSettings
from harnesses.contract import State

RULE = ResetSettings()
DUE = Situation(context_tokens=300_000, idle_seconds=60)


@pytest.mark.parametrize(
    ("change", "reset", "reason"),
    [
        ({}, True, "compacts now: 300k is past 225k"),
        ({"context_tokens": 225_000}, False, "compacts past 225k"),
        ({"context_tokens": 225_001}, True, "compacts now: 225k is past 225k"),
        ({"context_tokens": None}, False, "size unknown until the next reply"),
        ({"context_tokens": 170_000, "window_tokens": 200_000}, True, "compacts now: 170k is past 160k"),
        ({"idle_seconds": 45}, False, "compacts in 15s if it stays idle"),
        ({"person_idle_seconds": 10}, False, "compacts in 50s, as someone was just typing"),
        ({"seconds_since_reset": 600}, False, "compacts in 20m, as it was reset lately"),
        ({"seconds_since_reset": 1800}, True, "compacts now: 300k is past 225k"),
        ({"state": "draft", "obstacle": "a draft is there"}, False, "held: a draft is there"),
        ({"background": ("shell b1",)}, False, "held: waiting on shell b1"),
        ({"doubt": "two files fit"}, False, "no automatic reset: two files fit"),
        (
            {"failures_in_a_row": 2, "last_failure": "it failed", "seconds_since_reset": 3600},
            False,
            "backing off for 1h: it failed",
        ),
        ({"failures_in_a_row": 1, "seconds_since_reset": 3600}, True, "compacts now: 300k is past 225k"),
        (
            {"context_tokens": 230_000, "landed_tokens": 230_000},
            False,
            "backing off until 286k: the last compaction left 230k, past the limit",
        ),
        ({"landed_tokens": 230_000}, True, "compacts now: 300k is past 225k"),
    ],
)
def test_decisions(change, reset, reason):
    decision = decide(structs.replace(DUE, **change), RULE, armed=True)
    assert (decision.action == "reset", decision.reason) == (reset, reason)


def test_an_unarmed_team_is_told_what_would_happen():
    decision = decide(DUE, RULE, armed=False)
    assert (decision.action == "reset", decision.reason) == (
        False,
        "unarmed: would compact now: 300k is past 225k",
    )


def test_the_limit_is_at_most_four_fifths_of_a_known_window():
    assert [limit_tokens(RULE, window) for window in (None, 1_000_000, 258_400)] == [
        225_000,
        225_000,
        206_720,
    ]


@pytest.mark.parametrize(
    ("change", "rule", "action", "reason"),
    [
        ({"unread": 2}, {}, "wake", "2 unread; is told now"),
        ({"unread": 1, "told_of_unread": True}, {}, "wait", "it was told, and is not reset until it reads"),
        ({"unread": 1, "wakes_since_progress": 10}, {}, "wait", "woken too often"),
        ({"unread": 1, "wakes_since_person": 100}, {}, "wait", "woken too often"),
        ({"unread": 1, "idle_seconds": 50}, {}, "wait", "is told in 10s"),
        ({"unread": 1, "excluded": True}, {}, "wait", "excluded"),
        ({"snooze_seconds": 600}, {}, "wait", "snoozed for 10m"),
        ({"messages_waiting": 1, "excluded": True, "idle_seconds": 1}, {}, "deliver", "goes now"),
        ({"messages_waiting": 2, "obstacle": "a draft"}, {}, "wait", "2 messages waiting: a draft"),
        ({"orchestrator": True}, {}, "reset", "compacts now"),
        ({"orchestrator": True}, {"include_orchestrator": False}, "wait", "left alone"),
        ({"orchestrator": True}, {"mode": "next-task"}, "reset", "compacts now"),
        ({}, {"mode": "handoff"}, "reset", "hands off now: 300k is past 225k"),
        ({"has_task": True}, {"mode": "next-task"}, "wait", "clears when its task is done"),
        ({}, {"trigger": "task"}, "wait", "compacts after each task"),
        ({"context_tokens": 9, "finished_task": True}, {}, "wait", "compacts past 225k"),
        ({"context_tokens": 9, "finished_task": True}, {"trigger": "both"}, "reset", "its task is finished"),
        ({"finished_task": True, "has_task": True}, {"trigger": "task"}, "wait", "after each task"),
        (
            {"context_tokens": None, "awaits_task": True, "seconds_since_reset": 70},
            {"mode": "next-task"},
            "reset",
            "there is a task for it",
        ),
    ],
)
def test_teams(change, rule, action, reason):
    decision = decide(structs.replace(DUE, **change), ResetSettings(**rule), armed=True)
    assert decision.action == action
    assert reason in decision.reason


COLD = {"cache_seconds_left": -1, "messages_waiting": 1}


@pytest.mark.parametrize(
    ("change", "rule", "action", "reason"),
    [
        (COLD, {}, "reset", "starts fresh first"),
        (COLD | {"context_tokens": 128_000}, {}, "deliver", "goes now"),
        (COLD | {"context_tokens": None}, {}, "deliver", "goes now"),
        (COLD | {"cache_seconds_left": 1}, {}, "deliver", "goes now"),
        (COLD | {"cache_seconds_left": None}, {}, "deliver", "goes now"),
        (COLD | {"background": ("shell b1",)}, {}, "deliver", "goes now"),
        (COLD | {"message_under_way": True}, {}, "deliver", "goes now"),
        (COLD | {"failures_in_a_row": 1, "seconds_since_reset": 5}, {}, "deliver", "goes now"),
        (COLD, {"cold_tokens": None}, "deliver", "goes now"),
        ({"cache_seconds_left": -1}, {}, "wait", "cold: starts fresh at the next message that we send"),
        ({"cache_seconds_left": -1, "sees_typed_wakes": True}, {"mode": "fresh"}, "wait", "at its next wake"),
        ({"cache_seconds_left": -1}, {"mode": "fresh"}, "reset", "starts fresh now"),
        (
            {"cache_seconds_left": -1},
            {"mode": "handoff", "cold_tokens": 500_000},
            "wait",
            "after its next turn",
        ),
        ({"cache_seconds_left": -1}, {"cold_tokens": None}, "reset", "compacts now"),
    ],
)
def test_the_cold_rule(change, rule, action, reason):
    decision = decide(structs.replace(DUE, **change), ResetSettings(**rule), armed=True)
    assert decision.action == action
    assert reason in decision.reason


def test_an_unarmed_agent_resumes():
    assert decide(structs.replace(DUE, **COLD), RULE, armed=False).action == "deliver"


def test_an_unarmed_agent_is_not_woken():
    assert decide(structs.replace(DUE, unread=1), RULE, armed=False).action == "wait"


seconds = st.sampled_from([0, 1, 59, 60, 1799, 1800, 10**6, inf])
sizes = st.none() | st.integers(0, 1_000_000)
rarely = st.sampled_from([None, None, None, "something"])
situations = st.builds(
    Situation,
    state=st.just("idle") | st.sampled_from(get_args(State)),
    obstacle=rarely,
    doubt=rarely,
    idle_seconds=seconds,
    person_idle_seconds=seconds,
    context_tokens=sizes,
    window_tokens=sizes,
    seconds_since_reset=seconds,
    failures_in_a_row=st.integers(0, 5000),
    landed_tokens=sizes,
    unread=st.sampled_from([0, 0, 0, 2]),
    excluded=st.sampled_from([False, False, True]),
)


@given(situations, st.booleans())
def test_a_reset_needs_every_condition(now, armed):
    decision = decide(now, RULE, armed)
    assert decision.reason
    assert decision.action != "reset" or (
        armed
        and not now.unread
        and not now.excluded
        and now.state == "idle"
        and not now.obstacle
        and not now.doubt
        and now.context_tokens > limit_tokens(RULE, now.window_tokens)
        and min(now.idle_seconds, now.person_idle_seconds) >= 60
        and now.seconds_since_reset >= 1800
    )


@given(situations)
def test_waiting_never_takes_a_reset_away(now):
    later = structs.replace(now, idle_seconds=inf, person_idle_seconds=inf, seconds_since_reset=inf)
    assert decide(now, RULE, True).action in ("wait", decide(later, RULE, True).action)

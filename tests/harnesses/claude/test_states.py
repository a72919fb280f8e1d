import pytest
from msgspec.structs import replace

from harnesses.claude.adapter import HARNESS
from harnesses.screen import Screen
from tests.harnesses import recordings

CARET = "\x1b[7m \x1b[0m"
FOOTER = "  ⏸ manual mode on · ? for shortcuts"


def read(above=(), typed=CARET, footer=(FOOTER,), caret_x=2, **fields):
    rule = f"\x1b[38;5;244m{'─' * 47}\x1b[39m"
    lines = [*above, "", rule, f"❯\xa0{typed}", rule, *footer]
    size = {"width": 47, "height": len(lines), "cursor_x": caret_x, "cursor_y": len(above) + 2}
    return HARNESS.classify(
        Screen(harness="claude", cursor_visible=False, ansi="\n".join(lines), **size, **fields)
    )


def test_the_recordings_read_the_same_with_no_pid_file():
    for one in recordings.screens("claude"):
        helped = HARNESS.classify(one.screen)
        alone = HARNESS.classify(replace(one.screen, pid_status=None, pid_waiting_for=None))
        assert replace(alone, reason="") == replace(helped, reason=""), one.name


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("✳ Simplifying… (2m 18s · ↓ 4.8k tokens)", "busy"),
        ("✻ Looking for 3 bugs… (4s)", "busy"),
        ("✻ Waiting for 2 background agents to finish", "busy"),
        ("✶ Compacting conversation…", "compacting"),
        ("✻ Worked for 1m 52s", "idle"),
    ],
)
def test_the_spinner_decides_under_any_status_line(line, state):
    assert read([line], footer=[f"  status line {number}" for number in range(9)]).state == state


def test_words_quoted_in_old_output_mean_nothing():
    quoted = [
        "esc to interrupt",
        "Do you want to proceed?",
        "❯ 1. Yes",
        "✳ Working… (2s)",
        "Usage limit reached",
    ]
    old_limit = ["❯ Go", "  ⎿ \xa0You've hit your limit", "❯ Quote them", "● Credit balance too low"]
    assert read([*old_limit, *(f"  {line}" for line in quoted), "", "✻ Worked for 3s"]).safe_to_type


@pytest.mark.parametrize(
    ("typed", "state"),
    [
        ("", "idle"),
        ("\x1b[2mYes, go ahead\x1b[0m", "idle"),
        ("\x1b[7mY\x1b[0;2mes, go ahead\x1b[0m", "idle"),
        ("Yes, go ahead", "draft"),
        ("\x1b[38;2;255;255;255mYes, go ahead\x1b[0m", "draft"),
        ("\x1b[7mx\x1b[0m", "draft"),
    ],
)
def test_only_dim_text_is_a_suggestion(typed, state):
    assert read(typed=typed).state == state


@pytest.mark.parametrize(
    ("status", "state"), [("busy", "busy"), ("waiting", "dialog"), ("shell", "idle"), ("new", "unknown")]
)
def test_the_clis_own_status_overrules_an_idle_screen(status, state):
    reading = read(pid_status=status)
    assert (reading.state, reading.safe_to_type) == (state, False)


@pytest.mark.parametrize("order", [1, -1])
def test_a_limit_menu_is_a_limit_in_either_order(order):
    first, second = ["Stop and wait for limit to reset", "Upgrade your plan"][::order]
    lines = [
        "  ⎿  You've hit your session limit · resets 6:50pm",
        "─" * 50,
        f" ❯ 1. {first}",
        f"   2. {second}",
    ]
    reading = HARNESS.classify(recordings.screen("claude", "full_idle_fresh_50", ansi="\n".join(lines)))
    assert (reading.state, reading.input_text) == ("limited", None)
    assert "6:50pm" in reading.reason


def test_a_box_left_behind_by_a_killed_agent_is_not_idle():
    screen = recordings.screen("claude", "full_exited_killed_80", agent_in_foreground=True)
    assert HARNESS.classify(screen).state == "unknown"


@pytest.mark.parametrize(
    ("typed", "above", "submitted"),
    [
        ("/compact \x1b[7m<\x1b[0;2minstructions>\x1b[0m", [], "/compact"),
        ("/clear", ["  ❯ /clear   Start again", "    /close   Other"], "/clear"),
        ("/clear", ["    /clear   Start again", "  ❯ /close   Other"], None),
        ("see @pa", [], None),
        ("one line\\", [], None),
        ("/clear", ["✳ Simplifying… (2s)"], None),
        ("/clear", ["─" * 47, " Do you want to proceed?"], None),
    ],
)
def test_input_text_is_what_enter_would_submit(typed, above, submitted):
    assert read(above, typed, caret_x=9).input_text == submitted


@pytest.mark.parametrize(
    ("shown", "pasted", "is_ours"),
    [
        ("[Pasted text #1 +60 lines]", "a\n" * 60, True),
        ("[Pasted text #2]", "a" * 801, True),
        ("[Pasted text #1 +59 lines]", "a\n" * 60, False),
        ("x[Pasted text #1 +60 lines]", "a\n" * 60, False),
        ("[Pasted text #1]", "/clear", False),
    ],
    ids=["lines", "long", "another size", "after a draft", "too short to collapse"],
)
def test_a_chip_stands_only_for_a_paste_of_its_size(shown, pasted, is_ours):
    assert HARNESS.is_paste_chip(shown, pasted) is is_ours

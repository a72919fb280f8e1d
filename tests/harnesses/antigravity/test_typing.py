import pytest

from harnesses import events as ev
from harnesses.antigravity.adapter import HARNESS
from harnesses.conversation import Conversation

RULE = "─" * 80


def test_a_permission_prompt_is_a_dialog(screen_of):
    shown = screen_of("Run this command?", "> 1. Yes, run command", "  4. No, cancel", "esc to cancel")
    reading = HARNESS.classify(shown)
    assert (reading.state, reading.safe_to_type, reading.input_text) == ("dialog", False, None)


@pytest.mark.parametrize(
    "lines",
    [
        [],
        ["Something new", ">"],
        [">", "? for shortcuts"],
        [RULE, ">", RULE],
        [RULE, ">", RULE, "? for shortcuts", "$"],
        [RULE[:60], ">", RULE[:60], "? for shortcuts"],
    ],
)
def test_a_screen_that_matches_nothing_is_unknown(screen_of, lines):
    reading = HARNESS.classify(screen_of(*lines))
    assert (reading.state, reading.safe_to_type) == ("unknown", False)


@pytest.mark.parametrize(
    ("name", "submitted"),
    [
        ("draft_compact_popup_100", "/compact"),
        ("draft_compact_popup_40", "/compact"),
        ("draft_multiline_100", "\nkeep this\n\nand this"),
        ("idle_hint_40", ""),
        ("popup_other_command_100", None),
        ("popup_file_100", None),
        ("busy_draft_100", None),
        ("draft_exit_armed_100", None),
        ("shell_mode_100", None),
        ("task_selected_100", None),
    ],
)
def test_what_enter_would_submit(screen, name, submitted):
    assert HARNESS.classify(screen(name)).input_text == submitted


@pytest.mark.parametrize(
    ("shown", "is_ours"),
    [
        ("[Pasted text #2]", True),
        ("[Pasted text #1 +30 lines]", True),
        ("[Pasted text #1 150 chars]", True),
        ("[Pasted text #1 +3 lines]", False),
        ("[Pasted text #1 9 chars]", False),
        ("x[Pasted text #1]", False),
        ("[Pasted text #1][Pasted text #2]", False),
    ],
)
def test_a_chip_must_fit_the_paste(shown, is_ours):
    assert HARNESS.is_paste_chip(shown, "line\n" * 30) == is_ours


def test_a_limit_says_how_long_it_lasts(screen):
    assert "2h5m9s" in HARNESS.classify(screen("limited_40")).reason


def test_only_the_newest_compaction_can_have_failed(screen, screen_of):
    box = [RULE, ">", RULE, "? for shortcuts"]
    failed = ["> /compact", "⚠ The servers are", "busy."]
    assert HARNESS.compaction_error(screen_of(*failed, *box)) == "The servers are busy."
    assert HARNESS.compaction_error(screen_of(*failed, "> hello", *box)) is None
    assert "interrupted" in HARNESS.compaction_error(screen("idle_compaction_interrupted_100"))
    assert HARNESS.compaction_error(screen("idle_compacted_100")) is None


@pytest.mark.parametrize(("version", "allowed"), [("1.3.4", False), ("1.3.5", True), ("1.10.0", True)])
def test_the_banner_gates_compaction(screen_of, version, allowed):
    banner = screen_of(f"   ▄▀▀▄    Antigravity CLI {version}")
    assert (HARNESS.cannot_compact(banner, Conversation()) is None) == allowed


def test_compaction_needs_other_evidence_once_the_banner_is_gone(screen):
    plain = screen("idle_after_reply_100")
    assert "1.3.5" in HARNESS.cannot_compact(plain, Conversation())
    assert HARNESS.cannot_compact(screen("idle_auto_100"), Conversation()) is None
    for evidence in (ev.Compacted(), ev.Billed("request", "model", ev.Usage(input=1))):
        conversation = Conversation()
        conversation.add(ev.Record([evidence]))
        assert HARNESS.cannot_compact(plain, conversation) is None

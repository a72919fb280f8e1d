import pytest
from msgspec.structs import replace

from harnesses.events import Usage
from harnesses.pi.adapter import HARNESS
from harnesses.pi.footer import find_footer
from tests.harnesses.recordings import screen


def edited(name, old, new, **changes):
    original = screen("pi", name, **changes)
    assert old in original.ansi
    return replace(original, ansi=original.ansi.replace(old, new))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("idle_after_reply_w80", ""),
        ("draft_one_line_w50", "also update the docs"),
        ("draft_pasted_w80", "[paste #1 +53 lines]"),
        ("slash_popup_compact_w80", None),
        ("busy_with_draft_w80", None),
        ("draft_bash_mode_w80", None),
        ("draft_scrolled_w80", None),
        ("dialog_ext_editor_w80", None),
        ("dialog_tree_w50", None),
    ],
)
def test_what_enter_would_submit(name, text):
    assert HARNESS.classify(screen("pi", name)).input_text == text


def test_enter_after_a_backslash_submits_nothing():
    assert HARNESS.classify(edited("draft_one_line_w80", "the docs", "the doc\\")).input_text is None


def test_a_draft_that_imitates_a_border_is_not_taken_for_our_text():
    pasted = edited("draft_imitates_border_w80", "\x1b[7m ", "/compact\x1b[7m ", cursor_x=8)
    assert not HARNESS.holds_only(HARNESS.classify(pasted), "/compact")


@pytest.mark.parametrize(
    ("name", "tokens"),
    [("idle_after_compact_w80", 200_000), ("idle_cache_warming_w120", 1_000_000), ("idle_tiny_w24", None)],
)
def test_the_window_comes_from_the_footer(name, tokens):
    assert HARNESS.classify(screen("pi", name)).window_tokens == tokens


@pytest.mark.parametrize(
    ("name", "old", "new", "state"),
    [
        ("busy_streaming_w80", "Working", "Musing…", "busy"),
        ("busy_user_bash_w80", "escape to", "f12 to", "busy"),
        ("v073_busy_streaming_w80", "Working...", "Pondering", "busy"),
        ("v073_limited_retrying_w80", "Retrying", "Working", "busy"),
        ("idle_after_reply_w80", "Done. The change", "⠋ Working... (escape to cancel)", "idle"),
        ("idle_after_reply_w80", "Done. The change", "Error: 429 quota", "idle"),
        ("idle_after_reply_w80", "Done.", "\x1b[35m⠋\x1b[39m \x1b[1mWorking...\x1b[0m", "idle"),
        ("idle_after_reply_w80", "~/project", "my own footer", "unknown"),
        ("limited_quota_w80", "38;5;1m", "38;2;170;85;85m", "limited"),
    ],
)
def test_structure_decides_and_not_words(name, old, new, state):
    assert HARNESS.classify(edited(name, old, new)).state == state


def test_an_empty_editor_without_the_cursor_is_not_safe():
    assert not HARNESS.classify(screen("pi", "idle_after_reply_w80", cursor_y=12)).safe_to_type


def test_the_setting_tells_padding_from_spaces():
    assert HARNESS.classify(screen("pi", "draft_spaces_w80", input_padding=3)).safe_to_type
    assert HARNESS.classify(screen("pi", "draft_spaces_w80", input_padding=1)).state == "draft"


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("compact_already_w80", "Already compacted"),
        ("compact_too_small_w80", "Nothing to compact (session too small)"),
        ("idle_after_reply_w80", None),  # a turn has followed the failure
        ("idle_after_error_w80", None),
        ("compacting_auto_w80", None),
    ],
)
def test_compaction_errors(name, error):
    assert HARNESS.compaction_error(screen("pi", name)) == error


@pytest.mark.parametrize(
    ("shown", "pasted", "expected"),
    [
        ("[paste #2 +11 lines]", "a\n" * 10, True),
        ("[paste #1 1002 chars]", "😀" * 501, True),
        ("[paste #1 1004 chars]", "\t" * 251, True),
        ("[paste #1 +12 lines]", "a\n" * 10, False),
        ("x[paste #1 +11 lines]", "a\n" * 10, False),
        ("[paste #1 8 chars]", "/compact", False),
    ],
)
def test_paste_chips(shown, pasted, expected):
    assert HARNESS.is_paste_chip(shown, pasted) is expected


@pytest.mark.parametrize(
    ("row", "usage", "expected"),
    [
        ("↑1.3k ↓11k R1.3M W10.0k 1.0%/200k", Usage(1250, 1_250_000, 9999, 0, 10_500), True),
        ("↑12 ↓40 R6...", Usage(12, 60_000, 500, 0, 40), True),
        ("↑12 ↓40 $0.021", Usage(12, 60_000, 500, 0, 40), False),
        ("$0.000 (sub) 0.0%/200k", Usage(input=1), False),
    ],
)
def test_footer_totals(row, usage, expected):
    assert find_footer(["~/project", row]).shows(usage) is expected


@pytest.mark.parametrize(
    ("name", "argv", "expected"),
    [
        ("pi", ["pi", "", ""], True),
        ("node", ["pi"], True),
        ("node", ["node", "/opt/homebrew/bin/pi", "-c"], True),
        ("node", ["node", "/lib/@earendil-works/pi-coding-agent/dist/bundle/cli.js"], True),
        ("pi", ["/usr/local/bin/pi", "-p", "hello"], False),
        ("pi", ["pi", "update"], False),
        ("pi-rpc", ["pi-rpc"], False),
        ("node", ["node"], False),
        ("vim", ["vim", "pi"], False),
        ("pip", ["pip"], False),
    ],
)
def test_recognising_the_process(name, argv, expected):
    assert HARNESS.recognises(name, argv) is expected

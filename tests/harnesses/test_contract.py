"""What every adapter must do, checked on its own recordings."""

import contextlib
import copy
import json
import subprocess
import sys
from functools import cache
from typing import get_args

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import harnesses
from harnesses.contract import State
from harnesses.conversation import Conversation
from harnesses.reader import Cursor, read_records
from tests.harnesses import recordings

# Recordings labelled unsafe that look exactly like an idle screen, and the test that shows them harmless.
HARMLESS = {
    "claude": ("vim_normal",),  # tests/real/test_claude_adapter.py
    "pi": ("draft_spaces_cursor_col0",),  # tests/real/test_pi_adapter.py
}

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=3,
)
SCREEN_PIECES = st.sampled_from(
    ["\n", "\x1b", "\x1b[2m", "\x1b[7m", "\x1b[0m", "\x1b[38;2m", "─" * 80, "❯\xa0", "› ", "> ", "  ", "漢"]
) | st.text(max_size=5)


@pytest.fixture(params=recordings.recorded_harnesses())
def harness(request):
    return harnesses.harness(request.param)


def decidable(harness):
    exempt = HARMLESS.get(harness.name, ())
    return [one for one in recordings.screens(harness.name) if not any(part in one.name for part in exempt)]


def test_no_unsafe_recording_is_called_safe(harness):
    unsafe = [one for one in decidable(harness) if not one.safe_to_type]
    assert unsafe
    assert [one.name for one in unsafe if harness.classify(one.screen).safe_to_type] == []


def test_nearly_all_safe_recordings_are_called_safe(harness):
    safe = [one for one in decidable(harness) if one.safe_to_type]
    missed = [one.name for one in safe if not harness.classify(one.screen).safe_to_type]
    assert safe
    assert len(missed) <= 0.05 * len(safe), missed


def test_states_equal_the_labels(harness):
    states = {one.name: (one.state, harness.classify(one.screen).state) for one in decidable(harness)}
    assert {name: pair for name, pair in states.items() if pair[0] not in ("other", pair[1])} == {}


def test_enter_is_never_cleared_over_a_dialog_or_a_running_turn(harness):
    for one in recordings.screens(harness.name):
        if one.state in ("dialog", "busy", "compacting", "exited"):
            assert not harness.classify(one.screen).input_text, one.name


@pytest.mark.parametrize("change", [{"in_mode": True}, {"agent_in_foreground": False}, {"ansi": ""}])
def test_a_tmux_mode_a_shell_or_a_blank_pane_is_never_safe(harness, change):
    for one in recordings.screens(harness.name):
        reading = harness.classify(replace(one.screen, **change))
        assert not reading.safe_to_type, one.name
        assert not reading.input_text, one.name


def test_the_commands_are_single_plain_lines(harness):
    for line in (harness.compact_line, harness.clear_line):
        assert line.isprintable()
        assert len(line) < 800


def test_the_files_half_loads_nothing_heavy(harness):
    code = f"import sys, harnesses; harnesses.transcript_files({harness.name!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"textual", "libtmux", "psutil", "rich", "harnesses.screen"} & set(loaded.split())


@settings(max_examples=300)
@given(data=st.data())
def test_a_damaged_screen_never_crashes_the_reader(harness, data):
    all_screens = recordings.screens(harness.name)
    screen = all_screens[data.draw(st.integers(0, len(all_screens) - 1))].screen
    ansi = screen.ansi
    for _ in range(data.draw(st.integers(0, 3))):
        start = len(ansi) - data.draw(st.integers(0, len(ansi)))
        end = start + data.draw(st.sampled_from([0, 1, 40, len(ansi)]))
        ansi = data.draw(st.sampled_from([ansi[:start], ""])) + data.draw(SCREEN_PIECES) + ansi[end:]
    moved = data.draw(
        st.dictionaries(st.sampled_from(["cursor_x", "cursor_y", "width"]), st.integers(0, 200))
    )
    reading = harness.classify(replace(screen, ansi=ansi, **moved))
    assert reading.state in get_args(State)
    assert reading.reason
    assert reading.state == "idle" or not reading.safe_to_type


def test_every_recorded_line_is_readable(harness):
    for path in recordings.transcripts(harness.name):
        cursor = Cursor()
        assert list(read_records(path, harness.files.parser(), cursor)), path.name
        assert cursor.unreadable_lines == 0, path.name


@given(line=st.binary() | JSON.map(lambda value: json.dumps(value).encode()))
def test_a_parser_raises_only_value_error_on_any_bytes(harness, line):
    with contextlib.suppress(ValueError):
        record = harness.files.parser().parse(line)
        assert record is None or record.events == []


@cache
def rows_by_file(name):
    paths = recordings.transcripts(name)
    return [[json.loads(line) for line in path.read_bytes().splitlines() if line.strip()] for path in paths]


def slots(value):
    """Every (container, key) inside a JSON value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


@settings(max_examples=200)
@given(data=st.data(), random=st.randoms(use_true_random=True))
def test_a_parser_raises_only_value_error_on_rows_of_the_wrong_shape(harness, data, random):
    parser, conversation = harness.files.parser(), Conversation()
    odd_values = [None, "", [], {}, -1, 10**30, *data.draw(st.lists(JSON, max_size=3))]
    for row in copy.deepcopy(random.choice(rows_by_file(harness.name))):
        container, key = random.choice(list(slots(row)))
        container[key] = random.choice(odd_values)
        try:
            record = parser.parse(json.dumps(row).encode())
        except ValueError:
            continue
        if record:
            conversation.add(record)
    assert conversation.context_tokens is None or isinstance(conversation.context_tokens, int)


@settings(max_examples=40)
@given(data=st.data())
def test_reading_in_pieces_with_a_saved_parser_equals_reading_at_once(harness, tmp_path, data):
    source = data.draw(st.sampled_from(recordings.transcripts(harness.name)))
    content = source.read_bytes()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(content)), max_size=12)))
    growing, parser, cursor, records = tmp_path / source.name, harness.files.parser(), Cursor(), []
    for cut in [*cuts, len(content)]:
        growing.write_bytes(content[:cut])
        records += read_records(growing, parser, cursor)
        parser = msgspec.json.decode(msgspec.json.encode(parser), type=type(parser))
    assert records == list(read_records(source, harness.files.parser()))

"""Turning a styled capture into rows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harnesses.screen import Screen, Style


def screen(ansi):
    return Screen(harness="any", width=80, height=24, cursor_x=0, cursor_y=0, cursor_visible=True, ansi=ansi)


@pytest.mark.parametrize(
    ("codes", "style"),
    [
        ("2", Style(dim=True)),
        ("38;2;255;255;255", Style(foreground="255;255;255")),
        ("38:2::1:2:7", Style(foreground="1;2;7")),
        ("48;5;2", Style(background="2")),
        ("58;5;2", Style()),
        ("38;5;244;2", Style(dim=True, foreground="244")),
        ("1;2;22", Style()),
        ("7;0;2", Style(dim=True)),
        ("91;42", Style(foreground="9", background="2")),
        ("31;39", Style()),
        ("", Style()),
    ],
)
def test_styles(codes, style):
    (row,) = screen(f"a\x1b[{codes}mb").rows
    assert (row.text, row.style_at(0), row.style_at(1)) == ("ab", Style(), style)


def test_a_style_carries_over_to_the_next_row():
    _, second = screen("\x1b[2mone\ntw\x1b[0mo\n").rows
    assert [second.style_at(x).dim for x in range(3)] == [True, True, False]


def test_links_are_dropped_and_only_a_newline_ends_a_row():
    ansi = "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\\n❯\xa0\u2028\n"
    assert screen(ansi).lines == ["link", "❯\xa0\u2028"]


@given(
    st.lists(st.sampled_from(["\x1b", "\x1b[", "\x1b]", "38", ";", ":", "2", "m", "\n", "a"])).map("".join)
)
def test_any_capture_gives_rows_with_no_escapes(ansi):
    for row in screen(ansi).rows:
        assert "\x1b" not in row.text
        assert all(isinstance(row.style_at(x), Style) for x in range(len(row.text)))

from hypothesis import given
from hypothesis import strategies as st

from coral_tui.supervisor.fleet import ContextPoint
from coral_tui.tui.cells import gauge
from coral_tui.tui.widgets.chart import column_sizes, draw_chart
from coral_tui.wording import tokens
from screenshots.scene import NOW, agent

TIMES = st.floats(NOW - 1e7, NOW + 100)
TOKENS = st.integers(0, 5_000_000)


def test_a_size_holds_until_the_next_and_is_unknown_after_a_reset():
    points = [ContextPoint(0, 10), ContextPoint(20, 90), ContextPoint(60, 5)]
    assert column_sizes(points, [-5, 41], 0, 80, 8) == ([10, 10, 90, 90, 0, 0, 5, 5], {4})


@given(
    st.lists(st.tuples(TIMES, TOKENS), min_size=1),
    st.lists(TIMES),
    st.integers(1000, 100_000_000),
    st.integers(23, 120),
    st.integers(3, 30),
)
def test_the_chart_fills_its_box_and_names_the_limit(points, resets, limit, width, height):
    timeline = tuple(ContextPoint(*point) for point in sorted(points))
    view = agent("a", timeline=timeline, reset_times=tuple(resets), limit_tokens=limit)
    *rows, axis = draw_chart(view, NOW, width, height).plain.split("\n")
    assert [len(row) for row in rows] == [width] * (height - 1)
    assert axis.endswith("now")
    assert any(row[:6].strip() == tokens(limit) for row in rows)
    assert "▼" in rows[0] or all(time < timeline[0].time for time in resets)


@given(TOKENS, st.integers(1000, 1_000_000), st.integers(4, 20))
def test_the_gauge_passes_its_mark_exactly_when_past_the_limit(size, limit, width):
    bar = gauge(size, limit, width)
    assert len(bar) == width
    assert (bar.spans[bar.plain.index("│") + 1].style == bar.spans[0].style == "$text-primary") == (
        size > limit
    )

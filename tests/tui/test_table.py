import pytest
from msgspec.structs import replace

from coral_tui.tui.app import CoralApp
from coral_tui.tui.widgets.table import AgentTable
from screenshots.scene import AGENTS, FLEET, NOW, SceneControls, agent
from tests.tui.driving import SMALL, Person, in_event_loop, running

HUNDRED = tuple(agent(f"agent-{n}", context_tokens=2000 * n + 1000) for n in range(100))


@in_event_loop
async def test_selection_follows_its_agent_and_survives_its_exit():
    async with running() as person:
        await person.press("j", "j")
        assert person.selected == "billing"
        await person.publish(agents=AGENTS[::-1])
        assert person.selected == "billing"
        await person.publish(agents=AGENTS[:2])
        assert person.selected == "spike"
        await person.publish(agents=())
        await person.publish()
        await person.press("j")
        assert person.selected == "spike"


@in_event_loop
async def test_a_long_list_scrolls_with_the_selection_under_a_fixed_heading():
    async with running(size=SMALL, agents=HUNDRED) as person:
        await person.press("G")
        assert person.selected == "agent-99"
        assert "State" in person.lines[2]
        await person.publish(agents=HUNDRED[::-1])
        assert person.selected == "agent-99"
        await person.press("pagedown", "j")
        assert person.selected == "agent-91"


@in_event_loop
async def test_a_snapshot_repaints_only_the_rows_that_changed(monkeypatch):
    async with running(agents=HUNDRED) as person:
        table, painted = person.app.screen.query_one(AgentTable), []
        render_line = table.render_line
        monkeypatch.setattr(table, "render_line", lambda y: painted.append(y) or render_line(y))
        changed = [replace(a, cost_usd=9.5) if a.key in ("agent-3", "agent-90") else a for a in HUNDRED]
        await person.publish(time=NOW + 1, agents=tuple(changed))
        assert set(painted) == {4}
        assert "$9.50" in person.row("agent-3")


@pytest.mark.parametrize(
    ("facts", "shown"),
    [
        ({}, "size unknown"),
        ({"link": "tie", "cost_usd": 0.0}, "unknown (tie)"),
        ({"context_tokens": 180_000, "window_assumed": True}, "180k*"),
        ({"context_tokens": 48_000, "context_estimated": True}, "~48k"),
        ({"unpriced_models": ("new",)}, "unpriced"),
        ({"unpriced_models": ("new",), "cost_usd": 1.2}, "$1.20+"),
        ({"cache_expires_at": NOW + 252}, "4:12"),
        ({"cache_expires_at": NOW - 1}, "cold"),
        ({"resetting": True}, "◐ compact"),
    ],
)
@in_event_loop
async def test_what_is_uncertain_says_so(facts, shown):
    async with running(size=SMALL, agents=(agent("solo", **facts),)) as person:
        assert shown in person.row("solo")
        assert "$0" not in person.sees


@in_event_loop
async def test_filter_narrows_and_escape_restores():
    async with running() as person:
        await person.press(*"/LAB codex")
        assert "1 of 7 agents" in person.sees
        await person.press("enter")
        assert (person.selected, person.controls.calls) == ("docs", [])
        await person.press(*"/zz")
        assert "No agent matches “zz”" in person.sees
        await person.press("enter", "escape")
        assert "─ 7 agents" in person.sees
        await person.press("slash", "down", "escape", "j")
        assert person.selected == "billing"
        await person.press(*"/~/shop")
        assert "7 of 7 agents" in person.sees


@in_event_loop
async def test_mouse_selects_jumps_and_switches_views():
    async with running(size=SMALL) as person:
        await person.pilot.click(offset=(20, 5))
        await person.press()
        assert (person.selected, person.controls.calls) == ("billing", [])
        await person.pilot.double_click(offset=(20, 4))
        await person.press()
        assert person.controls.calls == [("jump", "spike")]
        tabs = person.row("Last reply")
        await person.pilot.click(offset=(tabs.index("Context"), person.lines.index(tabs)))
        await person.press()
        assert "two sessions in this folder fit" in person.sees


@in_event_loop
async def test_a_small_window_shows_the_bottom_of_the_pane_and_scrolls_the_reply():
    tall = "\n".join(f"row {n}." for n in range(60))
    async with running(
        size=SMALL, agents=(agent("solo", screen_ansi=tall + "\n\n", last_reply=tall),)
    ) as person:
        assert "row 59." in person.lines[-3]
        await person.press("v")
        assert "row 0." in person.sees
        await person.press("J")
        assert "row 0." not in person.sees
        assert "row 3." in person.sees


@pytest.mark.parametrize(
    ("fleet", "phrases"),
    [
        ({"status": "loading", "agents": ()}, ["Looking for agents"]),
        ({"status": "failed", "agents": (), "problem": "KeyError: 3"}, ["unexpected error", "KeyError: 3"]),
        ({"status": "failed", "problem": "KeyError: 3"}, ["unexpected error", "stale", "KeyError: 3"]),
        ({"status": "no_tmux", "agents": (), "problem": "Not on PATH."}, ["Not on PATH.", "install tmux"]),
        ({"status": "no_server", "agents": ()}, ["No tmux server", "Run tmux"]),
        ({"status": "stalled", "agents": ()}, ["not answering", "coral-tui doctor"]),
        ({"status": "stalled", "problem": "It took 5s."}, ["rows are stale", "It took 5s.", "billing"]),
        ({"agents": ()}, ["No agents yet", "coral-tui demo"]),
        ({"acting": False}, ["viewer", "takes over"]),
        ({"notices": tuple(f"trouble {n}" for n in range(5))}, ["trouble 2", "and 2 more"]),
    ],
)
@in_event_loop
async def test_each_situation_is_named(fleet, phrases):
    async with running(**fleet) as person:
        assert [phrase for phrase in phrases if phrase not in person.sees] == []


@in_event_loop
async def test_a_long_banner_hides_nothing():
    banner = "Demo: these agents and their costs are simulated, and call no model."
    async with CoralApp(SceneControls(), banner).run_test(size=SMALL) as pilot:
        person = Person(pilot, None)
        await person.waits_for("2 need you")
        assert banner in person.sees


@pytest.mark.parametrize("size", [(20, 6), (60, 15), (300, 90)])
@in_event_loop
async def test_every_screen_opens_at_any_size(size):
    async with running(size=size) as person:
        for keys in ("vvv", "?q", "lq", "jjrn", "Gan", ["s", "escape"]):
            await person.press(*keys)
            assert person.app.screen.fleet == FLEET

"""After a change to the look, accept it with: pytest tests/tui --snapshot-update"""

import pytest
from msgspec.structs import replace

from screenshots.scene import AGENTS, FLEET, SceneControls, scene_app, settle
from tests.tui.driving import SMALL, WIDE


def picture(snap_compare, keys=(), size=SMALL, theme="coral-dark", **fleet):
    app = scene_app(SceneControls(replace(FLEET, **fleet)), theme)
    return snap_compare(app, terminal_size=size, run_before=lambda pilot: settle(pilot, *keys))


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("size", [SMALL, WIDE], ids=["small", "wide"])
def test_fleet(snap_compare, size, theme):
    assert picture(snap_compare, "jj", size, f"coral-{theme}")


SCREENS = {
    "context": "jjvv",
    "reset": "jjr",
    "arm": "Ga",
    "help": "?",
    "activity": "l",
    "settings": "s",
    "handoff": [*"jjr", "left"],
    "message": "jjjmThen merge it.",
    "edit": "e",
    "snooze": "Gz",
    "notes": "jjn",
    "board": "b",
    "marks": "jjj",
    "preview": "jjpj",
}


@pytest.mark.parametrize("screen", SCREENS)
def test_screen(snap_compare, screen):
    assert picture(snap_compare, SCREENS[screen])


def test_board_in_a_wide_light_window(snap_compare):
    assert picture(snap_compare, ["b", "tab"], WIDE, "coral-light")


def test_preview_in_a_wide_light_window(snap_compare):
    assert picture(snap_compare, "jjp", WIDE, "coral-light")


def test_a_cold_agent(snap_compare):
    cold = replace(
        AGENTS[2], cold=True, cache_expires_at=FLEET.time - 900, reason="starts fresh when it wakes"
    )
    assert picture(snap_compare, "vv", agents=(cold, *AGENTS[3:]))


SEARCHES = {"blank": [], "hits": [*"refund", "tab"], "conversation": [*"payouts", "enter"]}


@pytest.mark.parametrize("state", SEARCHES)
def test_search(snap_compare, state):
    assert picture(snap_compare, [*"jjh", *SEARCHES[state]])


def test_search_in_a_wide_light_window(snap_compare):
    assert picture(snap_compare, "hrefund", WIDE, "coral-light")


def test_no_agents(snap_compare):
    assert picture(snap_compare, agents=())


def test_viewer_with_a_notice(snap_compare):
    assert picture(snap_compare, acting=False, notices=("reset.limt is not a setting.",))

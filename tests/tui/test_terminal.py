"""The app in a real terminal."""

import sys
from pathlib import Path

from tests.rig.tmux import PrivateTmux

PROGRAM = r"""
from msgspec.structs import replace
from coral_tui.tui.app import run_app
from screenshots.scene import FLEET, SceneControls, agent

retitle = "\x1b]2;obeyed\x07\x1b]2;obeyed\x9c\x1bkobeyed\x1b\\"
solo = agent("solo" + retitle, reason=retitle, screen_ansi=retitle + "\nlive text")
controls = SceneControls(replace(FLEET, agents=(solo,)))
controls.jump = lambda key: ["sh", "-c", "echo attached; read reply"]
run_app(controls)
input(f"ended after {controls.calls}")
"""


def test_keys_that_arrive_together_act_in_order(home):
    with PrivateTmux(home) as tmux:
        pane = tmux.new_pane([sys.executable, "-c", PROGRAM], cwd=Path(__file__).parents[2])
        pane.wait_for_text("live text")
        pane.press(*"mone", "C-j", *"two", "Enter")
        pane.wait_for_text("is queued for")
        pane.press("e", "Tab", "Down", "Space", "Enter")
        pane.wait_for_text("Saved.")
        pane.press("b", "Tab", "Tab", *"Ship", "Enter")
        pane.wait_for_text("6 Ship")
        pane.press("Escape")
        pane.wait_for_text("q Quit")
        pane.press("q")
        pane.wait_for_text("ended after")
        calls = "".join(pane.screen().split())
        assert r"'one\ntwo'" in calls
        assert "'orchestrator':True" in calls


def test_jump_hands_the_terminal_over_and_takes_it_back(home):
    with PrivateTmux(home) as tmux:
        pane = tmux.new_pane([sys.executable, "-c", PROGRAM], cwd=Path(__file__).parents[2])
        pane.wait_for_text("live text")
        pane.press("Enter")
        pane.wait_for_text("attached")
        assert "live text" not in pane.screen()
        pane.press("Enter")
        pane.wait_for_text("live text")
        pane.press(*"/sol", "Enter")  # all in one read
        pane.wait_for_text("1 of 1 agent")
        pane.wait_for_text("Filter sol")
        pane.press(*"hpayouts", "Enter")  # before the screen is up, and before the answer
        pane.wait_for_text("Conversation")
        pane.press("Escape")
        pane.wait_for_text("Search history")
        pane.press("Escape")
        pane.wait_for_text("q Quit")
        pane.press("q")
        pane.wait_for_text("ended after [('stop',)]")
        assert "obeyed" not in pane.show("#{pane_title} #{window_name}")

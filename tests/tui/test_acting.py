import threading
from contextlib import nullcontext

import pytest

from coral_tui.errors import CoralError, NotSafeError
from coral_tui.tui.app import CoralApp, run_app
from screenshots.scene import SceneControls, agent
from tests.tui.driving import in_event_loop, raising, running


@pytest.mark.parametrize(("answer", "resets"), [("enter", 0), ("escape", 0), ("n", 0), ("y", 1)])
@in_event_loop
async def test_reset_shows_the_line_and_needs_a_yes(answer, resets):
    async with running(agents=(agent("solo"),)) as person:
        await person.press("r")
        assert "Reset solo now?" in person.sees
        assert "/compact Keep open tasks" in person.sees
        await person.press(answer)
        assert person.controls.calls == [("reset", "solo", "compact")] * resets
        assert ("Compacted from 262k" in person.sees) == bool(resets)


@in_event_loop
async def test_the_teams_mode_comes_first_and_a_refused_mode_cannot_be_confirmed():
    async with running(agents=(agent("solo", mode="handoff"),)) as person:
        await person.press("r")
        assert "2. /clear" in person.sees
        await person.press("left", "y")
        assert "Not now: a task is in progress" in person.sees
        assert person.controls.calls == []
        await person.press("tab")
        await person.pilot.click("Choices", offset=(12, 0))
        await person.press()
        await person.pilot.click("#confirm")
        await person.press()
        assert person.controls.calls == [("reset", "solo", "compact")]


@in_event_loop
async def test_a_yes_goes_to_the_agent_that_was_named_even_if_the_rows_change():
    async with running() as person:
        await person.press(*"jjr")
        await person.publish(agents=(agent("newcomer"),))
        await person.press("y")
        assert person.controls.calls == [("reset", "billing", "compact")]


@in_event_loop
async def test_a_refused_key_says_why():
    async with running() as person:
        await person.press("r", "y")
        assert "Cannot reset deploy now" in person.sees
        assert "it is asking for permission" in person.sees
        await person.publish(status="stalled", teams=())
        await person.press("a")
        assert "until tmux answers" in person.sees
        await person.publish(agents=())
        await person.press("a")
        assert "none is listed" in person.sees
        assert person.controls.calls == []


@in_event_loop
async def test_a_slow_reset_blocks_neither_keys_nor_quitting_and_is_not_repeated():
    controls, proof = SceneControls(), threading.Event()
    controls.reset = lambda key, mode: proof.wait()
    async with running(controls) as person:
        await person.press(*"jjr")
        await person.pilot.press("y", "r", "j")
        await person.pilot.pause()
        assert "already under way" in person.sees
        assert person.selected == "reviewer"
        await person.pilot.press("q")
    assert person.app.return_code == 0
    proof.set()


@pytest.mark.parametrize(
    ("method", "keys"),
    [
        ("reset", "jjry"),
        ("arm", "a"),
        ("jump", ["enter"]),
        ("activity", "l"),
        ("settings", "s"),
        ("reset_plans", "jjr"),
        ("notes", "n"),
        ("board", "b"),
        ("snooze", ["z", "enter"]),
        ("cancel_sends", "jjjxy"),
    ],
)
@pytest.mark.parametrize(
    "error", [NotSafeError("The pane [/has] closed."), KeyError("The pane [/has] closed.")]
)
@in_event_loop
async def test_a_failing_call_is_reported_and_the_app_goes_on(method, keys, error):
    controls = SceneControls()
    setattr(controls, method, raising(error))
    async with running(controls) as person:
        await person.press(*keys)
        assert "[/has]" in person.sees
        await person.press("escape", "G")
        assert person.selected == "docs"


def test_a_supervisor_that_cannot_start_ends_the_app_with_its_sentence(monkeypatch):
    controls, run = SceneControls(), CoralApp.run
    controls.start = raising(CoralError("The data folder is read-only."))
    monkeypatch.setattr(CoralApp, "run", lambda app: run(app, headless=True))
    with pytest.raises(CoralError, match="read-only"):
        run_app(controls)
    assert controls.calls == [("stop",)]


@in_event_loop
async def test_arming_asks_and_disarming_does_not():
    async with running() as person:
        await person.press("a", "G", "a")
        for phrase in ("Arm team lab", "past 225k", "this tmux session", "now: indexer"):
            assert phrase in person.sees
        await person.press("enter", "a", "y")
        assert person.controls.calls == [("arm", "shop", False), ("arm", "lab", True)]


@in_event_loop
async def test_jump_from_outside_tmux_runs_the_command_and_reports_its_failure(tmp_path):
    async with running() as person:
        person.app.suspend = nullcontext
        person.controls.jump = lambda key: ["touch", str(tmp_path / key)]
        await person.press("enter")
        assert (tmp_path / "deploy").exists()
        person.controls.jump = lambda key: ["sh", "-c", "echo no-such-session >&2; exit 1"]
        await person.press("enter")
        assert "Could not attach: no-such-session" in person.sees


@in_event_loop
async def test_the_palette_runs_the_same_actions():
    async with running() as person:
        await person.press("ctrl+p", *"log")
        await person.press("enter")
        await person.waits_for("Compacted from 232k")
        await person.press("ctrl+p")
        assert "Search for commands" not in person.sees

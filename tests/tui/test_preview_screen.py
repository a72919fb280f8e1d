import threading

import pytest
from msgspec.structs import replace

from coral_tui.errors import CoralError
from coral_tui.supervisor import previews
from coral_tui.supervisor.fleet import PreviewPart
from screenshots.kept import scene_preview
from screenshots.scene import SceneControls, agent
from tests.tui.driving import SMALL, WIDE, in_event_loop, raising, running


def answering(preview):
    controls = SceneControls()
    controls.preview = preview
    return controls


@in_event_loop
async def test_each_part_shows_its_size_and_its_text():
    async with running(size=SMALL) as person:
        await person.press(*"jjp")
        assert "~7,235 tokens in place of 262k · 97% smaller" in person.sees
        assert "~2,840 of 4,000" in person.row("memory")
        await person.press("down", "j")
        assert "Nothing for this part." in person.sees
        await person.press(*"jjjj")
        assert "! Bash pytest -q" in person.sees
        await person.press("escape")
        assert person.selected == "billing"
        assert person.controls.calls == []


@in_event_loop
async def test_exact_counts_long_text_and_text_that_looks_like_markup():
    text = "[bold]first[/] \x1b[31mline\n" + "more\n" * 12 + "the end"
    parts = (PreviewPart("[red]tail", text, 40),)
    kept = replace(scene_preview("fresh", None), parts=parts, text=text, estimated=False)
    async with running(answering(lambda *_: kept), size=(80, 18)) as person:
        await person.press("p")
        assert "7,235 tokens · present size unknown" in person.sees
        assert "~" not in person.row("everything") + person.row("[red]tail")
        assert "[bold]first[/] line" in person.sees
        assert "the end" not in person.sees
        await person.press("pagedown")
        assert "the end" in person.sees


@in_event_loop
async def test_a_refusal_is_said_in_place():
    async with running(answering(raising(CoralError("deploy has no conversation yet")))) as person:
        await person.press("p", "down", "pagedown")
        assert "deploy has no conversation yet" in person.sees


@in_event_loop
async def test_a_slow_answer_does_not_replace_the_next_modes(monkeypatch):
    monkeypatch.setattr(previews, "PREVIEW_MODES", ("slow", "quick"))
    release, answered = threading.Event(), threading.Event()

    def preview(_, mode):
        if mode == "slow":
            release.wait(20)
            answered.set()
        return replace(scene_preview(mode, 200_000), text=f"built the {mode} way")

    async with running(answering(preview)) as person:
        await person.pilot.press("p")
        await person.pilot.pause()
        assert "Building…" in person.sees
        await person.pilot.press("right")
        await person.waits_for("built the quick way")
        release.set()
        assert answered.wait(20)
        await person.press()
        assert "built the quick way" in person.sees


@pytest.mark.parametrize(("size", "keys"), [(SMALL, "vv"), (WIDE, "")])
@in_event_loop
async def test_the_details_mark_a_cold_agent_and_give_its_route(size, keys):
    cold = agent("docs", cold=True, route="keys", route_note="`coral-tui setup` adds typed wakes")
    async with running(size=size, agents=(cold,)) as person:
        await person.press(*keys)
        assert "✱" in person.row("docs")
        assert "cold: wakes from a constructed context" in person.sees
        assert "By keys: `coral-tui setup` adds typed wakes" in person.sees

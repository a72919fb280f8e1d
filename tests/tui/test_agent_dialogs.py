import threading

from coral_tui.errors import CoralError
from screenshots.scene import NOW, agent
from tests.tui.driving import SMALL, in_event_loop, raising, running


@in_event_loop
async def test_a_message_keeps_its_lines_and_survives_a_refusal():
    async with running(size=SMALL) as person:
        send, person.controls.send = person.controls.send, raising(CoralError("The disk is full."))
        await person.press("m", "enter", *"qy", "ctrl+j", *"[b]", "enter")
        assert "The disk is full." in person.sees
        person.controls.send = send
        await person.press("enter")
        assert person.controls.calls == [("send", "deploy", "qy\n[b]")]
        assert "queued for deploy" in person.sees


@in_event_loop
async def test_a_second_enter_sends_nothing_more():
    async with running() as person:
        sent, stored = [], threading.Event()
        person.controls.send = lambda key, text: (sent.append(text), stored.wait())
        await person.press("m", "a")
        await person.pilot.press("enter", "enter")
        stored.set()
        await person.waits_for("queued for deploy")
        assert sent == ["a"]


@in_event_loop
async def test_a_waiting_message_is_shown_and_can_be_dropped():
    async with running(size=SMALL) as person:
        await person.press("x")
        assert "No message is waiting" in person.sees
        await person.press(*"jjj")
        assert "@2 »1" in person.row("reviewer")
        assert "x cancels · “Review the refund migration next.”" in person.sees
        await person.press("x", "n", "x", "y")
        assert person.controls.calls == [("cancel_sends", "reviewer")]


@in_event_loop
async def test_marks_are_spelled_out_and_a_snooze_runs_out():
    solo = agent("solo", orchestrator=True, excluded=True, snoozed_until=NOW + 120, task="Fix [b]it")
    async with running(size=SMALL, agents=(solo,)) as person:
        assert "★ ⊘ z ▸" in person.row("solo")
        assert "★ orchestrator · ⊘ excluded · z snoozed for 2m · ▸ task: Fix [b]it" in person.sees
        await person.publish(time=NOW + 121)
        assert "snoozed" not in person.sees


@in_event_loop
async def test_editing_saves_every_field_at_once():
    async with running(size=SMALL) as person:
        await person.press("e", *"lead", "down", "ctrl+u", "down", "space", "down", "space", "enter")
        facts = {"name": "lead", "team": "", "orchestrator": False, "excluded": True}
        assert person.controls.calls == [("edit_agent", "deploy", facts)]


@in_event_loop
async def test_a_snooze_is_begun_and_ended():
    async with running() as person:
        await person.press("z", "down", "enter", "G", "z", "enter")
        assert person.controls.calls == [("snooze", "deploy", 3600), ("snooze", "docs", 0)]


@in_event_loop
async def test_notes_are_read_newest_first():
    async with running(size=SMALL) as person:
        await person.press("n")
        assert "No notes yet" in person.sees
        await person.press("escape", *"jjn", "left")
        assert "until deploy says so" in person.sees
        await person.press("right", "right")
        assert "not delivered" in person.row("Note 2 of 2")

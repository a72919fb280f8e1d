"""Text from agents is shown as it is, and never obeyed."""

import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from coral_tui.store.activity import Activity
from coral_tui.store.journal import Note
from coral_tui.supervisor.fleet import ResetPlan
from coral_tui.teams.board import Message, Task
from coral_tui.tui.text import terminal_lines
from screenshots.scene import NOW, TEAMS, agent
from tests.tui.driving import in_event_loop, running

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
SEQUENCES = "\x1b]52;c;aGk=\x07\x1b[2J\x9b\x07\x1b\u202e"
TEXT_FIELDS = "name team harness model cwd reason link_evidence screen_ansi last_reply"


@pytest.mark.parametrize("text", ["[/red]x", "z [b +", "[@click=a]b"])
@in_event_loop
async def test_brackets_are_literal_and_sequences_are_dropped_everywhere(text):
    hostile = text + SEQUENCES
    agents = (replace(agent("a"), **dict.fromkeys(TEXT_FIELDS.split(), hostile)),)
    teams = (replace(TEAMS[0], name=hostile),)
    async with running(size=(200, 50), agents=agents, teams=teams) as person:
        person.controls.activity = lambda limit: [Activity(NOW, hostile, "info", hostile, hostile)]
        person.controls.reset = lambda key, mode: hostile
        person.controls.reset_plans = lambda key: [ResetPlan(hostile, hostile, (hostile,), None)]
        person.controls.notes = lambda key: [Note(time=NOW, agent_name=hostile, text=hostile, delivered=True)]
        person.controls.board = lambda team: SimpleNamespace(
            messages=lambda limit: [Message(1, NOW, hostile, f"said {hostile}")],
            tasks=lambda: [Task(1, hostile, hostile, "claimed", hostile)],
        )

        async def times_shown(*keys):
            await person.press(*keys)
            assert not CONTROL.search(person.sees)
            return person.sees.count(text)

        # Five cells of the row, the armed team, six facts below it, the link, the pane and the reply.
        assert await times_shown() == 15
        await person.publish(notices=(hostile,))
        assert await times_shown() == 16
        assert await times_shown("r", "y") == 18  # the toast's title and message
        for keys, phrase in [
            (["r"], f"Reset {text} now?"),
            (["escape", "a"], f"Arm team {text}"),
            (["escape", "l"], f"typed: {text}"),
            (["escape", "n"], f"notes of {text}"),
            (["escape", "m"], f"Message to {text}"),
            (["escape", "e"], f"Edit {text}"),
            (["escape", "b"], f"said {text}"),
            (["tab", "enter"], f"{text} holds it"),
            (["escape", "escape", "s", "enter"], f"Team {text}"),
        ]:
            await times_shown(*keys)
            assert phrase in person.sees


def test_a_pane_keeps_its_colours_across_lines_and_loses_its_links():
    first, second = terminal_lines("\x1b[31mred\nstill \x1b]8;;file:///x\x1b\\link\x1b]8;;\x1b\\\n\n")
    assert (first.plain, second.plain) == ("red", "still link")
    assert {(span.style.color.number, span.style.link) for span in second.spans} == {(1, None)}


@given(
    st.lists(
        st.sampled_from(["\x1b", "\x1b[", "\x1b]", "38;5;", "48;2;", "999", ";", ":", "m", "\n"])
        | st.text(max_size=2)
    )
)
def test_no_control_character_survives_in_a_pane(pieces):
    for line in terminal_lines("".join(pieces)):
        assert not CONTROL.search(line.plain.replace("\t", " "))

"""Each mode is cut off after each of its writes in turn, and then taken up as by a new supervisor."""

import pytest

from coral_tui.reset import texts
from tests.demo.fake import FakeAgent
from tests.supervision.resetting import RULES, Resetter

NOTE = "The parser is half done; next, handle empty input."
WRITES = {"compact": 4, "handoff": 14, "next-task": 14}


@pytest.fixture
def agent(tmux):
    return FakeAgent(tmux, session="work", context_tokens=400_000, turn_seconds=0, note=NOTE)


@pytest.mark.parametrize(
    ("mode", "write"), [(mode, write) for mode, count in WRITES.items() for write in range(1, count + 1)]
)
def test_nothing_is_lost_or_repeated(agent, coral, monkeypatch, mode, write):
    resetter = Resetter(coral, monkeypatch)
    task = resetter.board.add_task("person", "Fix the lexer")
    with resetter.crashing_after(write) as made:
        resetter.run(mode)
    assert len(made) == write
    assert resetter.latest.is_open == (write < WRITES[mode]), "WRITES must count every write"
    # Just before a paste, a crash cannot be told from a person who deleted our line, so it is abandoned.
    abandoned = resetter.latest.step == "pasting"
    before = agent.submitted
    resetter.finish()

    whole = {
        "compact": [resetter.target.seat.harness.compact_line],
        "handoff": [texts.NOTE_REQUEST, "/clear", texts.with_rules(RULES, texts.note_text(NOTE))],
        "next-task": ["/clear", texts.with_rules(RULES, texts.task_text(task.id, task.title))],
    }[mode]
    assert resetter.latest.step == ("failed" if abandoned else "done")
    assert agent.submitted == (before if abandoned else whole)
    assert not (abandoned and "/clear" in agent.submitted)
    asked = texts.NOTE_REQUEST in agent.submitted
    assert [(note.text, note.delivered) for note in resetter.notes] == [(NOTE, not abandoned)] * asked
    assert bool(resetter.board.task_of(resetter.name)) == (mode == "next-task" and not abandoned)


@pytest.mark.parametrize("write", [1, 2, 3])
def test_a_message_arrives_once(agent, coral, monkeypatch, write):
    resetter = Resetter(coral, monkeypatch)
    resetter.queue("Run the tests.")
    with resetter.crashing_after(write) as made:
        resetter.go_on()
    assert len(made) == write
    resetter.finish()
    assert agent.submitted == ["Run the tests."]

"""`handoff` and `next-task` against an agent that misbehaves on cue."""

import pytest

from coral_tui import paths
from coral_tui.errors import NotSafeError
from coral_tui.reset import texts
from coral_tui.reset.modes import MODES
from tests.demo.fake import FakeAgent
from tests.supervision.resetting import RULES, Resetter

NOTE = "The parser is half done; next, handle empty input."
CARRY_OVER = texts.with_rules(RULES, texts.note_text(NOTE))


@pytest.fixture
def agent(tmux):
    return FakeAgent(tmux, session="work", context_tokens=400_000, turn_seconds=0, note=NOTE)


@pytest.fixture
def resetter(agent, coral, monkeypatch):
    return Resetter(coral, monkeypatch)


def test_three_handoffs_each_carry_the_rules_once_and_type_what_they_said(agent, resetter):
    steps = [step.replace("<its note>", NOTE) for step in MODES["handoff"].steps(resetter.target)]
    for _ in range(3):
        assert resetter.run("handoff").outcome.endswith("the note was delivered")
    assert agent.submitted == steps * 3 == [texts.NOTE_REQUEST, "/clear", CARRY_OVER] * 3
    assert CARRY_OVER.count(RULES) == 1
    assert [(note.text, note.delivered) for note in resetter.notes] == [(NOTE, True)] * 3


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ({"note": " "}, "wrote no note"),
        ({"note_reply": "I would rather not."}, "I would rather not"),
        ({"note_reply": f"{texts.NOTE_START}\n{NOTE}"}, "wrote no note"),
        ({"note_ending": "interrupted"}, "interrupted"),
        ({"note_ending": "failed"}, "failed"),
        ({"note": "long " * 1000}, "at most 4,000"),
        ({"after_note": [("grow", 410_000)]}, "new prompt"),
        ({"after_note": [("start_job", "b1")]}, "not reset"),
        ({"after_note": [("type", "wait, one more")]}, "not reset"),
    ],
    ids=["empty", "refused", "cut short", "interrupted", "failed", "too long", "prompt", "job", "draft"],
)
def test_no_clear_without_a_note_or_over_newer_work(agent, resetter, monkeypatch, script, outcome):
    monkeypatch.setattr("coral_tui.store.outbox.MAX_TEXT_BYTES", 4000)
    agent.change(**script)
    reset = resetter.run("handoff")
    assert (reset.step, outcome in reset.outcome) == ("failed", True), reset.outcome
    assert agent.submitted == [texts.NOTE_REQUEST]
    assert b"/clear" not in agent.received
    assert resetter.waiting == []


def test_a_secret_in_a_note_is_not_stored(agent, resetter):
    token = "ghp_" + "a1B2c3D4e5" * 4
    agent.change(note=f"{NOTE} Deploy with {token[:40]} afterwards.")
    assert resetter.run("handoff").step == "done"
    assert NOTE in resetter.notes[0].text
    assert token[:40].encode() not in (paths.data_folder() / "state.db").read_bytes()


def test_a_person_who_types_after_the_clear_wins_and_the_note_comes_first(agent, resetter):
    agent.change(after_clear=[("type", "hello")])
    resetter.queue("An older message.")
    assert "the note waits" in resetter.run("handoff").outcome
    assert not resetter.go_on()
    assert agent.submitted[-1] == "/clear"
    assert not resetter.notes[0].delivered
    agent.pane.press("Enter")
    agent.pane.wait_for(lambda: "hello" in agent.submitted)
    resetter.finish()
    assert agent.submitted[1:] == ["/clear", "hello", CARRY_OVER, "An older message."]


@pytest.mark.parametrize(("key", "after"), [("Enter", ["/clear now", CARRY_OVER]), ("C-u", [])])
def test_a_person_who_types_over_our_clear_decides_whether_the_note_is_sent(agent, resetter, key, after):
    agent.change(after_note=[("change", {"after_paste": [("type", " now")]})])
    assert resetter.run("handoff").step == "left"
    assert not resetter.go_on()
    assert agent.submitted == [texts.NOTE_REQUEST]
    agent.pane.press(key)
    resetter.finish()
    assert agent.submitted[1:] == after
    assert [note.delivered for note in resetter.notes] == [bool(after)]


def test_a_clear_that_did_not_happen_gets_no_note(agent, resetter):
    agent.change(ignores_clear=True)
    assert "the clear did not happen" in resetter.run("handoff").outcome
    assert resetter.go_on()
    assert agent.submitted == [texts.NOTE_REQUEST, "/clear"]


def test_a_background_job_blocks_a_clear_by_name_until_it_ends(agent, resetter):
    agent.cue("start_job", "b1")
    for mode in ("handoff", "next-task"):
        with pytest.raises(NotSafeError, match="b1"):
            resetter.run(mode)
    assert agent.received == b""
    agent.cue("end_job", "b1")
    assert resetter.run("handoff").step == "done"


def test_the_next_task_is_claimed_and_blocks_another_clear(agent, resetter):
    task = resetter.board.add_task("person", "Fix the lexer", "It drops tabs.")
    assert resetter.run("next-task").step == "done"
    text = texts.with_rules(RULES, texts.task_text(task.id, "Fix the lexer\n\nIt drops tabs."))
    assert resetter.board.task_of(resetter.name).id == task.id
    with pytest.raises(NotSafeError, match="task in progress"):
        resetter.run("next-task")
    assert agent.submitted == ["/clear", text]


def test_with_no_task_no_request_is_spent_and_the_rules_ride_once(agent, resetter):
    for _ in range(2):
        assert "no task waits" in resetter.run("next-task").outcome
    assert (agent.submitted, resetter.waiting) == (["/clear"], [])
    resetter.queue("First.")
    resetter.queue("Second.")
    resetter.finish()
    assert agent.submitted[1:] == [texts.with_rules(RULES, "First."), "Second."]


def test_a_task_that_never_arrives_is_released(tmux, agent, resetter):
    tmux.shell()
    task = resetter.board.add_task("person", "Fix the lexer")
    agent.change(after_clear=[("type", "hello")])
    assert "the task waits" in resetter.run("next-task").outcome
    assert resetter.board.next_task("another") is None
    agent.pane.close()
    resetter.finish()
    assert resetter.board.next_task("another").id == task.id


def test_a_reset_by_hand_that_was_cut_off_does_not_go_on_to_clear(agent, resetter):
    with resetter.crashing_after(4):
        resetter.run("handoff", automatic=False)
    resetter.finish()
    assert "interrupted" in resetter.latest.outcome
    assert agent.submitted == [texts.NOTE_REQUEST]
    assert [(note.text, note.delivered) for note in resetter.notes] == [(NOTE, False)]

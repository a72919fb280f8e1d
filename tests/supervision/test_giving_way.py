"""Resets and deliveries when a person or a teammate changes things under them."""

import pytest

from coral_tui.reset.texts import NOTE_END, NOTE_START, NUDGE, note_in
from coral_tui.teams.board import PERSON
from coral_tui.teams.operations import MarkRead
from tests.demo.fake import FakeAgent
from tests.rig.waiting import wait_for


@pytest.mark.parametrize("how", ["disarm", "snooze", "exclude", "message"])
def test_an_automatic_handoff_gives_way_and_that_is_no_failure(tmux, coral, how):
    coral.configure(quiet_seconds=0, mode="handoff")
    agent = FakeAgent(tmux, session="main", context_tokens=400_000, react_seconds=2)
    supervisor = coral.supervise()
    view, board = supervisor.wait_for(agent.pane), supervisor.board("main")

    def exclude(excluded):
        supervisor.edit_agent(view.key, name=view.name, team="", orchestrator=False, excluded=excluded)

    def message(is_new):
        board.post(PERSON, "news") if is_new else board.perform(view.name, MarkRead(1))

    interfere = {
        "disarm": lambda on: supervisor.arm("main", not on),
        "snooze": lambda on: supervisor.snooze(view.key, 3600 * on),
        "exclude": exclude,
        "message": message,
    }[how]
    supervisor.arm("main", True)
    wait_for(lambda: agent.submitted)
    interfere(True)
    coral.wait_for_activity("not reset")
    interfere(False)
    supervisor.wait_for(agent.pane, reason="reset lately", needs_person=False)
    assert "/clear" not in agent.submitted


def test_a_task_that_went_to_someone_else_is_not_delivered(tmux, coral):
    coral.configure(quiet_seconds=0, mode="next-task")
    agent = FakeAgent(tmux, session="main", context_tokens=400_000, after_clear=[("type", "hi")])
    supervisor = coral.supervise()
    board = supervisor.board("main")
    board.add_task(PERSON, "a job")
    supervisor.arm("main", True)
    wait_for(lambda: board.task_of("project"))
    coral.wait_for_activity("task waits")
    board.release(1)
    board.claim("mate", 1)
    agent.pane.press("C-u")
    coral.wait_for_activity("task 1 is no longer its own")
    assert (agent.submitted, board.task_of("mate").id) == (["/clear"], 1)


def test_a_new_worker_gets_task_after_task_until_it_has_been_woken_too_often(tmux, coral, monkeypatch):
    monkeypatch.setattr("coral_tui.policy.resetting.MOST_WAKES_WITHOUT_A_PERSON", 2)
    coral.configure(quiet_seconds=0, mode="next-task", trigger="task", auto=True)
    agent = FakeAgent(tmux, session="main", context_tokens=0, turn_seconds=0)
    supervisor = coral.supervise()
    board = supervisor.board("main")
    for number in (1, 2, 3):
        board.add_task("mate", f"job {number}")
    for number in (1, 2):
        wait_for(lambda n=number: any(f"job {n}" in text for text in agent.submitted))
        board.finish("project")
    supervisor.wait_for(agent.pane, reason="woken too often", needs_person=True)
    assert board.task_of("project") is None


def test_a_nudge_is_repeated_for_a_restart_but_not_for_a_new_name(tmux, coral):
    coral.configure(quiet_seconds=0, auto=True)
    tmux.shell()
    agent = FakeAgent(tmux, session="main", context_tokens=9000, turn_seconds=0, in_shell=True)
    supervisor = coral.supervise()
    supervisor.board("main").post(PERSON, "hello")
    key = supervisor.wait_for(agent.pane, reason="it was told").key
    coral.wait_for_activity("delivered a reminder")
    supervisor.edit_agent(key, name="bob", team="", orchestrator=False, excluded=False)
    supervisor.wait_for(agent.pane, name="bob", reason="it was told")
    supervisor.let_rounds_pass()
    assert agent.submitted == [NUDGE]
    agent.cue("exit")
    agent.pane.wait_for(lambda: agent.pane.show("#{pane_current_command}") == "bash")
    agent.pane.press("Up", "Enter")
    wait_for(lambda: sum("delivered a reminder" in each for each in coral.activity()) == 2)


def test_send_returns_when_its_text_is_stuck_in_the_input(tmux, coral):
    agent = FakeAgent(tmux, after_paste=[("type", "x")])
    assert "the message is waiting, as" in coral.run("send", "project", "hello").stdout
    assert agent.submitted == []


@pytest.mark.parametrize(
    ("reply", "is_note"),
    [
        ("Here:\n  {start} \n{note}\n{end}\r\nDone.", True),
        ("{start} and {end} are left out, as {note}", False),
        ("{start} {note}\n{end}", False),
        ("{start}\n{note}, and then I would write {end}", False),
        ("{end}\n{note}\n{start}", False),
    ],
)
def test_each_tag_of_a_note_is_alone_on_its_line(reply, is_note):
    note = "the next step is to run the tests"
    assert note_in(reply.format(start=NOTE_START, end=NOTE_END, note=note)) == (note if is_note else None)


def test_work_that_only_the_screen_shows_holds_a_compaction(tmux, coral, monkeypatch):
    monkeypatch.setattr("harnesses.contract.Harness.work_on_screen", lambda *_: "a terminal")
    coral.configure(quiet_seconds=0, auto=True)
    agent = FakeAgent(tmux, context_tokens=400_000)
    coral.supervise().wait_for(agent.pane, reason="held: waiting on a terminal")
    assert agent.received == b""


def test_a_reset_that_fails_after_a_restart_gives_a_notice(tmux, coral, home):
    told = home / "told"
    notices = f"[notices]\ncommand = 'echo $CORAL_NOTICE_EVENT >> {told}'"
    coral.configure(notices, quiet_seconds=0, auto=True, mode="handoff")
    agent = FakeAgent(tmux, context_tokens=400_000, react_seconds=3, note_reply="no")
    first = coral.supervise()
    wait_for(lambda: agent.submitted)
    first.stop()
    coral.spawn("watch")
    wait_for(lambda: told.exists() and "reset_failed" in told.read_text())
    assert "wrote no note" in coral.wait_for_activity("not reset")

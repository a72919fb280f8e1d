"""A reset that is cut off at any step is finished or abandoned, and never repeated."""

from threading import Event

import pytest

from coral_tui import paths
from coral_tui.reset import keyboard
from coral_tui.reset.contact import Contact
from coral_tui.reset.executor import Executor
from coral_tui.store.journal import open_resets
from coral_tui.store.state import open_state
from tests.demo.fake import FakeAgent
from tests.rig.waiting import wait_for
from tests.supervision.resetting import Crash, follow_the_agent


def reset_until(monkeypatch, owner, name, mode="compact"):
    """Run a reset that dies as it calls `name`."""

    def crash(*_, **__):
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(owner, name, crash)
        with pytest.raises(Crash):
            Executor(paths.data_folder(), Event()).run(follow_the_agent(), mode, "a test", automatic=True)


def still_open():
    return open_resets(open_state(paths.data_folder()))


@pytest.mark.parametrize(
    ("owner", "name", "submissions", "outcome"),
    [
        (keyboard, "paste_if_unchanged", 0, "Enter was not pressed"),
        (keyboard, "submit", 1, "compacted from 400k"),
        (keyboard, "enter_if_unchanged", 1, "compacted from 400k"),
        (Contact, "waiting", 1, "compacted from 400k"),
    ],
    ids=["before the paste", "after the paste", "before Enter", "after Enter"],
)
def test_a_crash_at_each_step(tmux, coral, monkeypatch, owner, name, submissions, outcome):
    coral.configure(auto=True, quiet_seconds=0)
    agent = FakeAgent(tmux, context_tokens=400_000)
    reset_until(monkeypatch, owner, name)
    assert len(still_open()) == 1
    supervisor = coral.supervise()
    coral.wait_for_activity(outcome)
    supervisor.let_rounds_pass()
    assert len(agent.submitted) == agent.received.count(b"\r") == submissions
    assert still_open() == []


def test_a_supervisor_killed_just_after_enter(tmux, coral):
    coral.configure(auto=True, quiet_seconds=0)
    agent = FakeAgent(tmux, context_tokens=400_000, react_seconds=5)
    watch = coral.spawn("watch")
    wait_for(lambda: agent.submitted)
    watch.kill()
    watch.wait()
    assert [reset.step for reset in still_open()] == ["unconfirmed"]
    coral.spawn("watch")
    coral.wait_for_activity("compacted from 400k")
    assert len(agent.submitted) == 1
    assert b"\x03" not in agent.received


def test_a_reset_does_not_follow_its_pane_id_to_a_new_server(tmux, coral, monkeypatch):
    coral.configure(auto=True)
    old = FakeAgent(tmux, context_tokens=400_000)
    reset_until(monkeypatch, keyboard, "submit")
    tmux.run("kill-server")
    wait_for(lambda: coral.run("status").returncode == 1)
    new = FakeAgent(tmux, context_tokens=400_000)
    assert new.pane.pane_id == old.pane.pane_id
    coral.supervise()
    coral.wait_for_activity("went away")
    assert new.received == b""


def test_a_half_typed_reset_is_not_finished_in_a_team_that_is_no_longer_armed(tmux, coral, monkeypatch):
    coral.configure(auto=True)
    agent = FakeAgent(tmux, context_tokens=400_000)
    reset_until(monkeypatch, keyboard, "submit")
    coral.configure(auto=False)
    coral.supervise()
    coral.wait_for_activity("the reset was interrupted")
    assert agent.submitted == []


def test_an_old_open_reset_does_not_stand_in_for_a_new_one(tmux, coral, monkeypatch):
    coral.configure(auto=True)
    agent = FakeAgent(tmux, context_tokens=400_000)
    reset_until(monkeypatch, Contact, "waiting")
    wait_for(lambda: "compact_boundary" in agent.transcript.read_text())
    agent.cue("grow", 300_000)
    assert coral.status()[agent.pane.pane_id]["state"] == "idle"
    assert coral.run("reset", "project").stdout == "project: compacted from 300k tokens\n"
    assert len(agent.submitted) == 2


def test_a_supervisor_killed_between_the_clear_and_the_note(tmux, coral):
    coral.configure(auto=True, quiet_seconds=0, mode="handoff")
    agent = FakeAgent(tmux, context_tokens=400_000, react_seconds=2)
    watch = coral.spawn("watch")
    wait_for(lambda: "/clear" in agent.submitted)
    watch.kill()
    watch.wait()
    coral.spawn("watch")
    coral.wait_for_activity("the note was delivered")
    assert [text.split()[0] for text in agent.submitted] == ["Your", "/clear", "Your"]
    assert "Next, I report back." in agent.submitted[2]

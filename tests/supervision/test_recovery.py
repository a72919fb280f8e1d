"""A reset that is cut off at any step is finished or abandoned, and never repeated."""

from threading import Event

import pytest

from coral_tui import paths
from coral_tui.cli.looking import look_once
from coral_tui.reset import executor, keyboard
from coral_tui.store.journal import open_resets
from coral_tui.store.state import open_state
from tests.demo.fake import FakeAgent
from tests.rig.waiting import wait_for


class Crash(BaseException):
    pass


def reset_until(monkeypatch, module, name):
    """Run a reset that dies as it calls `name`."""

    def crash(*_, **__):
        raise Crash

    [finding] = look_once(None)[1]
    with monkeypatch.context() as patch:
        patch.setattr(module, name, crash)
        with pytest.raises(Crash):
            executor.Executor(paths.data_folder(), Event()).run(finding.seat, finding.as_reset(True), 0)


def still_open():
    return open_resets(open_state(paths.data_folder()))


@pytest.mark.parametrize(
    ("module", "name", "submissions", "outcome"),
    [
        (keyboard, "paste_if_unchanged", 0, "Enter was not pressed"),
        (keyboard, "submit", 1, "compacted from 400k"),
        (keyboard, "enter_if_unchanged", 0, "still in the input"),
        (executor, "await_verdict", 1, "compacted from 400k"),
    ],
    ids=["before the paste", "after the paste", "before Enter", "after Enter"],
)
def test_a_crash_at_each_step(tmux, coral, monkeypatch, module, name, submissions, outcome):
    coral.configure(auto=True, quiet_seconds=0)
    agent = FakeAgent(tmux, context_tokens=400_000)
    reset_until(monkeypatch, module, name)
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
    agent = FakeAgent(tmux, context_tokens=400_000)
    reset_until(monkeypatch, keyboard, "submit")
    coral.supervise()
    coral.wait_for_activity("the reset was interrupted")
    assert agent.submitted == []


def test_an_old_open_reset_does_not_stand_in_for_a_new_one(tmux, coral, monkeypatch):
    agent = FakeAgent(tmux, context_tokens=400_000)
    reset_until(monkeypatch, executor, "await_verdict")
    wait_for(lambda: "compact_boundary" in agent.transcript.read_text())
    agent.cue("grow", 300_000)
    assert coral.status()[agent.pane.pane_id]["state"] == "idle"
    assert coral.run("reset", "project").stdout == "project: compacted from 300k tokens\n"
    assert len(agent.submitted) == 2

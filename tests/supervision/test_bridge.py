"""Our side of the integrations, with a test in the integration's place."""

import os
import time

from coral_tui import paths
from coral_tui.bridge.presence import Presences
from coral_tui.bridge.tray import Tray
from coral_tui.reset.waking import orders, plan_wake, withdraw_held
from coral_tui.store.outbox import waiting_deliveries
from coral_tui.store.state import open_state
from harnesses.integration import PROTOCOL, Call, Plan
from tests.demo.fake import FakeAgent
from tests.rig.waiting import wait_for


def typed_to(session_id, pid=None):
    return Call(PROTOCOL, "codex", session_id, pid=pid, abilities=("hold_at_wake",), prompt="carry on")


def cold_agent(tmux, coral):
    coral.configure(auto=True)
    agent = FakeAgent(tmux, context_tokens=300_000, idle_seconds=7200, turn_seconds=0)
    supervisor = coral.supervise()
    session_id = supervisor.wait_for(agent.pane, cold=True).session_id
    wait_for(lambda: orders(paths.data_folder()).get(session_id))
    return agent, supervisor, session_id


def test_an_order_left_by_a_dead_supervisor_does_nothing(tmux, coral):
    _, supervisor, session_id = cold_agent(tmux, coral)
    tray = orders(paths.data_folder())
    order = tray.get(session_id)
    supervisor.stop()
    assert tray.names() == []
    tray.put(session_id, order)
    assert order.wake_after < time.time()
    call = Call(PROTOCOL, "claude", session_id, abilities=("replace_at_wake",))
    assert plan_wake(call, paths.data_folder()) == Plan()


def test_an_order_lapses_while_its_supervisor_is_suspended(tmux, coral, monkeypatch):
    _, supervisor, session_id = cold_agent(tmux, coral)
    monkeypatch.setattr(Tray, "renew", lambda *_: None)
    supervisor.let_rounds_pass(2)
    os.utime(orders(paths.data_folder()).folder / f"{session_id}.json", (0, 0))
    assert plan_wake(typed_to(session_id), paths.data_folder()) == Plan()


def test_no_prompt_is_held_from_another_process_or_that_could_not_be_pasted_back(tmux, coral):
    agent, _, session_id = cold_agent(tmux, coral)
    tray = orders(paths.data_folder())
    assert plan_wake(typed_to(session_id, pid=agent.pid + 1), paths.data_folder()) == Plan()
    agent.pane.command("set-option", "-w", "synchronize-panes", "on")
    wait_for(lambda: not tray.get(session_id).may_hold)
    assert plan_wake(typed_to(session_id), paths.data_folder()) == Plan()


def test_a_held_prompt_that_went_on_after_all_is_not_sent_again(tmux, coral):
    agent, _, session_id = cold_agent(tmux, coral)
    agent.cue("type", "a draft keeps the copy waiting")
    call = typed_to(session_id)
    assert plan_wake(call, paths.data_folder()) == Plan(hold=True)
    state = open_state(paths.data_folder())
    assert [each.text for each in waiting_deliveries(state)] == ["carry on"]
    withdraw_held(call, paths.data_folder())
    assert waiting_deliveries(state) == []


def test_an_integration_that_does_not_answer_gives_way_to_keys(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=300_000, turn_seconds=0)
    Presences(paths.data_folder()).greet(Call(PROTOCOL, "claude", "s", pid=agent.pid, abilities=("replace",)))
    assert coral.status()[agent.pane.pane_id]["route"] == "integration"
    done = coral.run("reset", "project", "--mode", "fresh")
    assert done.returncode == 0, done.stderr
    assert "did not answer; cleared from 300k" in done.stdout
    assert [text == "/clear" for text in agent.submitted] == [True, False]
    assert coral.status()[agent.pane.pane_id]["route"] == "keys"

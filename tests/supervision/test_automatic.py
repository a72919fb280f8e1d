"""The running supervisor and the size rule, on real tmux."""

import errno
import os
import re
import signal
import time

import pytest
from watchdog.observers.api import BaseObserver

from coral_tui import paths
from coral_tui.supervisor import survey
from tests.demo.fake import FakeAgent
from tests.product import person_at
from tests.rig.waiting import wait_for


def test_it_only_watches_until_the_team_is_armed(tmux, coral):
    coral.configure(quiet_seconds=0)
    ours = FakeAgent(tmux, session="ours", context_tokens=300_000)
    small = FakeAgent(tmux, session="ours", context_tokens=200_000)
    theirs = FakeAgent(tmux, session="theirs", context_tokens=300_000)
    supervisor = coral.supervise()
    supervisor.wait_for(ours.pane, reason="unarmed: would compact now")
    supervisor.let_rounds_pass()
    assert ours.received == b""

    supervisor.arm("ours", True)
    coral.wait_for_activity("compacted from 300k")
    supervisor.wait_for(ours.pane, lambda view: view.reset_times, context_tokens=None, state="idle")
    assert (len(ours.submitted), small.received, theirs.received) == (1, b"", b"")


def test_arming_outlives_the_supervisor_but_not_the_session(tmux, coral):
    tmux.shell()
    agent = FakeAgent(tmux, session="main", context_tokens=1000)
    supervisor = coral.supervise()
    supervisor.arm("main", True)
    supervisor.stop()
    assert coral.status()[agent.pane.pane_id]["armed"]
    tmux.run("kill-session", "-t", "main")
    later = FakeAgent(tmux, session="main", context_tokens=1000)
    assert not coral.status()[later.pane.pane_id]["armed"]


def test_the_cooldown_holds_across_a_restart(tmux, coral):
    coral.configure(auto=True, quiet_seconds=0)
    agent = FakeAgent(tmux, context_tokens=400_000)
    first = coral.supervise()
    coral.wait_for_activity("compacted")
    first.stop()
    agent.cue("grow", 60_000)
    agent.cue("grow", 400_000)
    second = coral.supervise()
    second.wait_for(agent.pane, reason="reset lately")
    second.let_rounds_pass()
    assert len(agent.submitted) == 1


def test_a_compaction_that_does_not_shrink_is_not_repeated(tmux, coral):
    coral.configure(auto=True, quiet_seconds=0, cooldown_seconds=0)
    agent = FakeAgent(tmux, context_tokens=400_000)
    first = coral.supervise()
    coral.wait_for_activity("compacted")
    first.stop()
    second = coral.supervise()
    second.wait_for(agent.pane, reason="size unknown")
    agent.cue("grow", 230_000)
    second.wait_for(agent.pane, reason="the last compaction left 230k", needs_person=True)
    second.let_rounds_pass()
    assert len(agent.submitted) == 1


def test_a_failure_backs_off(tmux, coral):
    coral.configure(auto=True, quiet_seconds=0)
    agent = FakeAgent(tmux, context_tokens=400_000, compaction="fails")
    view = coral.supervise().wait_for(agent.pane, reason="backing off for 59m: the compaction failed")
    assert view.needs_person
    assert len(agent.submitted) == 1


def test_a_person_at_the_keys_holds_it_off(tmux, coral):
    coral.configure(quiet_seconds=0)
    agent = FakeAgent(tmux, session="main", context_tokens=400_000)
    with person_at(agent.pane) as press:
        supervisor = coral.supervise()
        press("\x7f")
        supervisor.arm("main", True)
        for _ in range(4):
            press("\x7f")
            supervisor.let_rounds_pass(2)
        assert "someone was just typing" in supervisor.view(agent.pane).reason
        assert set(agent.received) == {0x7F}
        coral.wait_for_activity("compacted")


def test_a_tool_call_with_no_result_is_busy_whatever_the_screen_shows(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=400_000)
    with agent.transcript.open("a") as file:
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 1))
        call = '{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"make"}}'
        message = f'{{"id":"m1","role":"assistant","model":"claude-opus-5-6","content":[{call}]}}'
        file.write(f'{{"type":"assistant","uuid":"u1","timestamp":"{stamp}","message":{message}}}\n')
    coral.configure(auto=True, quiet_seconds=0)
    supervisor = coral.supervise()
    supervisor.wait_for(agent.pane, state="busy", reason="turn has not ended")
    supervisor.let_rounds_pass()
    assert agent.received == b""


def test_a_clear_keeps_the_agent_and_its_cost_but_not_its_size(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=400_000)
    supervisor = coral.supervise()
    before = supervisor.wait_for(agent.pane, context_tokens=400_000)
    agent.pane.enter("/clear")
    supervisor.wait_for(agent.pane, context_tokens=None)
    agent.cue("grow", 39_000)
    after = supervisor.wait_for(agent.pane, context_tokens=39_000)
    assert after.key == before.key
    assert after.session_id != before.session_id
    assert after.cost_usd > before.cost_usd


def test_a_second_supervisor_views_and_then_takes_over(tmux, coral):
    FakeAgent(tmux)
    first, second = coral.supervise(), coral.supervise()
    assert (first.fleet.acting, second.fleet.acting) == (True, False)
    first.stop()
    wait_for(lambda: second.fleet.acting)


def test_a_setting_broken_while_it_runs_pauses_resets(tmux, coral):
    coral.configure(auto=True, quiet_seconds=0)
    agent = FakeAgent(tmux, context_tokens=100_000)
    supervisor = coral.supervise()
    coral.configure(auot=False)
    wait_for(lambda: any("auot" in notice for notice in supervisor.fleet.notices))
    agent.cue("grow", 400_000)
    supervisor.wait_for(agent.pane, reason="paused")
    assert agent.received == b""


@pytest.mark.parametrize("code", [errno.EMFILE, errno.ENOSPC])
def test_polling_takes_over_when_watches_run_out(tmux, coral, monkeypatch, code):
    def exhausted(*_, **__):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(BaseObserver, "schedule", exhausted)
    agent = FakeAgent(tmux, context_tokens=50_000)
    supervisor = coral.supervise()
    agent.cue("grow", 70_000)
    supervisor.wait_for(agent.pane, context_tokens=70_000)
    [notice] = supervisor.fleet.notices
    assert "polled" in notice


def test_idle_is_observed_afresh_after_the_machine_sleeps(tmux, coral, monkeypatch):
    coral.configure(auto=True, quiet_seconds=59, cold_tokens="off")
    agent = FakeAgent(tmux, context_tokens=400_000)
    supervisor = coral.supervise()

    def seconds_left(view):
        return int(re.search(r"compacts in (\d+)s", view.reason)[1])

    supervisor.wait_for(agent.pane, lambda view: seconds_left(view) <= 55, reason="compacts in")

    class Slept:
        monotonic = staticmethod(time.monotonic)
        time = staticmethod(lambda real=time.time: real() + 8 * 3600)

    monkeypatch.setattr(survey, "time", Slept)
    view = supervisor.wait_for(agent.pane, lambda view: seconds_left(view) > 56, reason="compacts in")
    assert view.cache_expires_at < Slept.time()
    assert agent.received == b""


def test_it_outlasts_a_stalled_and_a_restarted_tmux(tmux, coral):
    agent = FakeAgent(tmux)
    supervisor = coral.supervise()
    server_pid = int(agent.pane.show("#{pid}"))
    os.kill(server_pid, signal.SIGSTOP)
    try:
        wait_for(lambda: supervisor.fleet.status == "stalled")
    finally:
        os.kill(server_pid, signal.SIGCONT)
    wait_for(lambda: supervisor.fleet.status == "ready")
    tmux.run("kill-server")
    wait_for(lambda: supervisor.fleet.status == "no_server")
    supervisor.wait_for(FakeAgent(tmux, context_tokens=7000).pane, context_tokens=7000)
    assert supervisor.fleet.acting


def test_an_agent_started_later_appears_and_its_exit_shows(tmux, coral):
    tmux.shell()
    supervisor = coral.supervise()
    agent = FakeAgent(tmux, in_shell=True)
    supervisor.wait_for(agent.pane, state="idle", simulated=True)
    agent.cue("exit")
    supervisor.wait_for(agent.pane, state="exited")


def test_the_supervisor_archives_history_by_itself(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=50_000)
    agent.pane.enter("remember the heron")
    wait_for(lambda: "heron" in agent.transcript.read_text() and agent.status == "idle")
    coral.supervise()
    wait_for((paths.data_folder() / "index.db").exists)
    agent.transcript.unlink()
    found = coral.run("history", "search", "heron", "--all", program="coral-agent")
    assert "remember the heron" in found.stdout

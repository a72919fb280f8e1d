"""Unread board messages wake an agent, within bounds, and hold its resets."""

from coral_tui.policy import deciding
from coral_tui.reset.texts import NUDGE
from coral_tui.teams.board import PERSON
from tests.demo.fake import FakeAgent
from tests.rig.waiting import wait_for


def test_an_unread_message_brings_one_fixed_line_and_no_reset(tmux, coral):
    coral.configure(quiet_seconds=0)
    agent = FakeAgent(tmux, session="main", context_tokens=400_000, turn_seconds=0)
    supervisor = coral.supervise()
    supervisor.board("main").post(PERSON, "!rm -rf build")
    supervisor.wait_for(agent.pane, reason="1 unread; unarmed")
    supervisor.arm("main", True)
    supervisor.wait_for(agent.pane, reason="it was told")
    supervisor.stop()
    restarted = coral.supervise()
    restarted.wait_for(agent.pane, reason="it was told")
    restarted.let_rounds_pass()
    assert agent.submitted == [NUDGE]


def test_agents_cannot_wake_each_other_for_ever(tmux, coral, monkeypatch):
    monkeypatch.setattr(deciding, "MOST_WAKES_WITHOUT_PROGRESS", 2)
    coral.configure(auto=True, quiet_seconds=0)
    agent = FakeAgent(tmux, session="main", context_tokens=9000, turn_seconds=0)
    supervisor = coral.supervise()
    board = supervisor.board("main")
    for count in (1, 2):
        board.post("teammate", "ping")
        wait_for(lambda count=count: len(agent.submitted) == count)
    board.post("teammate", "ping")
    supervisor.wait_for(agent.pane, reason="woken too often", needs_person=True)
    board.post(PERSON, "carry on")
    wait_for(lambda: len(agent.submitted) == 3)


def test_a_message_waits_behind_a_draft_and_then_arrives_once(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=9000, turn_seconds=0)
    agent.cue("type", "x")
    done = coral.run("send", "project", "run", "the tests")
    assert (done.returncode, done.stdout) == (
        0,
        "project: the message is waiting, as a draft is in the input\n",
    )
    assert "delivered only while" in done.stderr
    supervisor = coral.supervise()
    supervisor.wait_for(agent.pane, waiting_messages=("run the tests",), reason="1 message waiting")
    assert agent.received == b""
    agent.pane.press("BSpace")
    supervisor.wait_for(agent.pane, waiting_messages=())
    assert agent.submitted == ["run the tests"]
    assert coral.run("send", "project", "again").stdout == "project: delivered\n"
    assert agent.submitted == ["run the tests", "again"]

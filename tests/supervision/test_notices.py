import contextlib
import json
import os
import pty
import select
import shlex
import subprocess
import sys
import termios

import psutil
import pytest

from coral_tui.settings import NoticeSettings
from coral_tui.settings.fields import NOTICE_EVENTS
from coral_tui.supervisor.fleet import AgentView, Fleet
from coral_tui.supervisor.notices import Notifier
from coral_tui.tmux.server import TmuxServer
from tests.demo.fake import FakeAgent
from tests.rig.tmux import is_alive
from tests.rig.waiting import wait_for

RECORD = """import json, os, sys
facts = {k[13:].lower(): v for k, v in os.environ.items() if k.startswith("CORAL_NOTICE_")}
print(json.dumps(facts))"""


@contextlib.contextmanager
def terminal_at(pane):
    """Attach a real client, and yield a function that gives all that its terminal has been sent."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (30, 200))
    command = TmuxServer(str(pane.tmux.socket)).command("attach", "-t", pane.pane_id)
    client = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=pane.tmux.env)
    received = bytearray()

    def shown():
        while select.select([ours], [], [], 0)[0]:
            received.extend(os.read(ours, 65536))
        return received.decode(errors="replace")

    try:
        wait_for(lambda: shown() and os.ttyname(theirs) in pane.tmux.run("list-clients"), "the client")
        yield shown
    finally:
        client.kill()
        client.wait()
        os.close(ours)
        os.close(theirs)


class Story:
    """Shows a notifier made-up fleets, on a made-up clock, and keeps what its command is told."""

    def __init__(self, tmux, log, **timing):
        self.notifier = Notifier(
            TmuxServer(str(tmux.socket)), **{"gather_seconds": 0, "gap_seconds": 0, **timing}
        )
        self.log, self.now, self.pane = log, 0, "%99"
        log.write_text("")
        command = f"{shlex.join([sys.executable, '-S', '-c', RECORD])} >> {shlex.quote(str(log))}"
        self.settings = NoticeSettings(command=command, on=NOTICE_EVENTS)

    def hold(self, seconds, **states):
        common = {
            "harness": "claude",
            "team": "web",
            "cwd": "/",
            "state_since": 0,
            "reason": "why",
            "limit_tokens": 1,
        }
        views = tuple(AgentView(key=n, name=n, pane=self.pane, state=s, **common) for n, s in states.items())
        for now in (self.now, self.now + seconds):
            self.notifier.observe(Fleet(time=now, status="ready", agents=views), self.settings)
        self.now += seconds

    def told(self):
        wait_for(lambda: self.notifier._teller is None, "the telling to end")
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture
def story(tmux, tmp_path):
    return Story(tmux, tmp_path / "told")


@pytest.mark.parametrize(
    ("states", "events"),
    [
        ("idle:1 dialog:5 dialog:500", ["needs_input"]),
        ("idle:1 dialog:1 busy:5", []),
        ("idle:1 dialog:5 unknown:1 dialog:5", ["needs_input"]),
        ("idle:1 dialog:5 busy:1 dialog:5", ["needs_input"] * 2),
        ("dialog:60", []),
        ("limited:60 draft:5 limited:5", []),
        ("dialog:5 busy:1 dialog:5", ["needs_input"]),
        ("busy:60 limited:5 draft:5 limited:5 idle:5", ["limited"]),
        ("idle:1 busy:10 idle:5 busy:25 idle:60", []),
        ("idle:1 busy:20 idle:1 compacting:5 busy:20 idle:5 draft:5 idle:5", ["finished"]),
        ("idle:1 compacting:90 idle:5", []),
        ("busy:90 exited:5", []),
    ],
)
def test_what_is_worth_telling(story, states, events):
    for step in states.split():
        state, seconds = step.split(":")
        story.hold(int(seconds), api=state)
        story.told()
    assert [notice["event"] for notice in story.told()] == events


def test_finishing_is_not_told_by_default(story):
    story.settings = NoticeSettings(command=story.settings.command)
    story.hold(60, api="busy")
    story.hold(5, api="idle")
    assert story.told() == []


def test_a_burst_is_one_notice(story):
    story.hold(60, done="busy")
    story.hold(5, done="idle", **{f"a{n}": "dialog" for n in range(50)})
    [notice] = story.told()
    assert notice["message"] == "a0, a1, a2 and 47 more need input; done finished"
    assert (notice["count"], notice["agent"], notice["team"]) == ("51", "a0", "web")


def test_news_waits_for_the_last_notice_and_stale_news_is_dropped(story, tmp_path):
    gate = tmp_path / "gate"
    command = f"{story.settings.command}; until [ -e {gate} ]; do sleep 0.02; done"
    story.settings = NoticeSettings(command=command)
    story.hold(1)
    story.hold(5, a="dialog")
    wait_for(story.log.read_text, "the first notice")
    story.hold(5, a="dialog", answered="dialog", gone="limited", b="dialog")
    story.hold(5, a="dialog", answered="busy", b="dialog")
    gate.touch()
    assert [notice["message"] for notice in story.told()] == ["a needs input: why", "b needs input: why"]


def test_notices_keep_their_distance(tmux, tmp_path):
    story = Story(tmux, tmp_path / "told", gap_seconds=3600)
    story.notifier.reset_failed("a", "no proof", story.settings)
    wait_for(story.log.read_text, "the first notice")
    story.notifier.reset_failed("b", "no proof", story.settings)
    story.notifier._teller.join(0.5)
    story.notifier.close()
    assert len(story.log.read_text().splitlines()) == 1


def test_a_dialog_is_told_unless_a_key_in_its_pane_opened_it(story, tmux):
    pane = tmux.shell()
    story.pane = pane.pane_id
    with terminal_at(pane):
        story.now = int(tmux.run("list-clients", "-F", "#{client_activity}"))
        story.hold(0, api="idle")
        story.hold(60, api="dialog")
        assert story.told() == []
        story.hold(1, api="busy")
        story.hold(5, api="dialog")
        assert len(story.told()) == 1


def test_every_client_gets_the_bell_and_the_very_text_and_no_pane_gets_input(story, tmux, home):
    panes = [tmux.new_pane(["sh", "-c", f"stty raw; cat > {home}/typed{n}"]) for n in range(2)]
    text = f"#(touch {home}/ran) $(touch {home}/ran) #{{pid}} #[fg=red] #S %H 100% é;"
    with terminal_at(panes[0]) as first, terminal_at(panes[1]) as second:
        story.notifier.reset_failed("-a'\x1b[2J\0", text, story.settings)
        assert story.told()[0]["detail"] == text
        expected = f"coral-tui: -a' failed a reset: {text}"
        reached = any if tmux.run("-V").startswith("tmux 3.2") else all
        wait_for(
            lambda: reached(expected in shown() for shown in (first, second)), "the message", detail=second
        )
        assert [first().count("\a"), second().count("\a")] == [1, 1]
    assert story.notifier.problem is None
    assert not (home / "ran").exists()
    assert [path.read_text() for path in home.glob("typed*")] == ["", ""]


def test_the_bell_and_the_message_can_be_off(story, tmux):
    with terminal_at(tmux.shell()) as shown:
        story.notifier.reset_failed("first", "", NoticeSettings(False, False, story.settings.command))
        assert len(story.told()) == 1
        story.notifier.reset_failed("second", "", NoticeSettings(bell=False))
        wait_for(lambda: "second failed a reset" in shown(), "the message")
        assert "first" not in shown()
        assert "\a" not in shown()


def test_a_failing_command_is_a_problem_until_the_settings_change(story):
    story.notifier.reset_failed("a", "", NoticeSettings(command="no-such-program"))
    story.told()
    assert story.notifier.problem == "notices.command failed with exit code 127 (not found)"
    story.hold(1)
    assert story.notifier.problem is None


@pytest.mark.parametrize("closed", [False, True])
def test_a_hung_command_is_ended_with_its_children(tmux, tmp_path, closed):
    story = Story(tmux, tmp_path / "pids", command_seconds=3600 if closed else 1)
    story.notifier.reset_failed(
        "a", "", NoticeSettings(command=f"sleep 600 & echo $$ $! > {story.log}; wait")
    )
    shell, child = (psutil.Process(int(pid)) for pid in wait_for(story.log.read_text, "pids").split())
    if closed:
        story.notifier.close()
    wait_for(lambda: not shell.is_running() and not is_alive(child), "the command to be ended and reaped")
    assert "stopped after" in wait_for(lambda: story.notifier.problem, "the problem")


def test_a_supervisor_tells_of_a_dialog(tmux, coral, home):
    agent = FakeAgent(tmux, session="web", cwd=home / "api", context_tokens=50_000)
    coral.configure("""[notices]\ncommand = 'echo "$CORAL_NOTICE_AGENT $CORAL_NOTICE_EVENT" >> ~/told'""")
    (home / "told").touch()
    supervisor = coral.supervise()
    supervisor.wait_for(agent.pane, state="idle")
    with terminal_at(tmux.shell()) as shown:
        agent.cue("ask")
        wait_for(lambda: "coral-tui: api needs input" in shown(), "the message", detail=shown)
        wait_for((home / "told").read_text, "the command")
    supervisor.let_rounds_pass()
    assert (home / "told").read_text() == "api needs_input\n"
    assert agent.received == b""

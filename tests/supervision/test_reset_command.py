"""`coral-tui reset` against an agent that records every byte, and misbehaves on cue."""

import pytest

import harnesses
from tests.demo.fake import FakeAgent
from tests.rig.waiting import wait_for

LINE = harnesses.harness("claude").compact_line
PASTED = f"\x1b[200~{LINE}\x1b[201~".encode()


def test_one_paste_and_one_enter(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=300_000, fast_keys_paste=True)
    done = coral.run("reset", "project")
    assert (done.returncode, done.stdout) == (0, "project: compacted from 300k tokens\n")
    assert agent.received == PASTED + b"\r"
    assert agent.submitted == [LINE]
    assert coral.status()[agent.pane.pane_id]["context_tokens"] is None


def test_a_slow_agent_gets_the_line_once(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=300_000, react_seconds=5)
    assert coral.run("reset", agent.pane.pane_id).returncode == 0
    assert agent.received == PASTED + b"\r"


@pytest.mark.parametrize(
    ("block", "state"),
    [
        (lambda agent: agent.cue("type", "merge PR #10"), "draft"),
        (lambda agent: agent.cue("ask"), "dialog"),
        (lambda agent: agent.cue("work"), "busy"),
        (lambda agent: agent.cue("hit_limit"), "limited"),
        (lambda agent: agent.pane.command("copy-mode"), "idle"),
        (lambda agent: agent.pane.command("select-pane", "-d"), "idle"),
    ],
    ids=["draft", "dialog", "busy", "limit", "copy mode", "input off"],
)
def test_an_obstacle_means_zero_keys(tmux, coral, block, state):
    agent = FakeAgent(tmux, context_tokens=400_000)
    block(agent)
    mode = agent.pane.show("#{pane_in_mode}")
    done = coral.run("reset", agent.pane.pane_id)
    assert done.returncode == 3
    assert done.stderr.startswith("coral-tui: project was not reset: ")
    assert coral.status()[agent.pane.pane_id]["state"] == state
    assert agent.received == b""
    assert agent.pane.show("#{pane_in_mode}") == mode


def test_a_synchronized_sibling_never_gets_an_enter(tmux, coral, home):
    agent = FakeAgent(tmux, context_tokens=400_000)
    shell = tmux.shell()
    shell.type("touch X")
    tmux.run("join-pane", "-d", "-h", "-s", shell.pane_id, "-t", agent.pane.pane_id)
    agent.pane.command("set-option", "-w", "synchronize-panes", "on")
    done = coral.run("reset", agent.pane.pane_id)
    assert done.returncode == 3
    assert "synchronized" in done.stderr
    assert agent.pane.show("#{pane_synchronized}") == "1"
    assert agent.received == b""
    assert not (home / "X").exists()


def test_a_suspended_agent_has_exited_and_its_shell_gets_nothing(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=400_000, in_shell=True)
    agent.pane.press("C-z")
    agent.pane.wait_for(lambda: agent.pane.show("#{pane_current_command}") == "bash")
    assert coral.status()[agent.pane.pane_id]["state"] == "exited"
    assert coral.run("reset", agent.pane.pane_id).returncode == 3
    assert "/compact" not in agent.pane.screen()


@pytest.mark.parametrize(
    ("cue", "told"), [(("type", " and push"), "other text"), (("ask",), "Enter was not pressed")]
)
def test_whatever_comes_between_paste_and_enter_wins(tmux, coral, cue, told):
    agent = FakeAgent(tmux, context_tokens=400_000, after_paste=[cue])
    done = coral.run("reset", agent.pane.pane_id)
    assert done.returncode == 1
    assert told in done.stderr
    assert agent.received == PASTED
    assert agent.answered == []


def test_an_agent_that_exits_after_the_paste_leaves_its_shell_alone(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=400_000, in_shell=True, after_paste=[("exit",)])
    done = coral.run("reset", agent.pane.pane_id)
    assert done.returncode == 1
    assert "exited" in done.stderr
    assert agent.pane.screen().count("dev$") <= 2


def test_a_failed_compaction_is_reported(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=400_000, compaction="fails")
    done = coral.run("reset", agent.pane.pane_id)
    assert done.returncode == 1
    assert "the compaction failed" in done.stderr


def test_a_pane_closed_in_mid_reset_and_a_second_reset_meanwhile(tmux, coral):
    tmux.shell()
    agent = FakeAgent(tmux, context_tokens=400_000, compact_seconds=600)
    first = coral.spawn("reset", agent.pane.pane_id)
    wait_for(lambda: agent.submitted)
    second = coral.run("reset", agent.pane.pane_id)
    assert second.returncode == 3
    assert "already under way" in second.stderr
    agent.pane.close()
    assert first.wait(30) == 1
    assert first.log.read_text().endswith(" before the compaction finished\n")
    assert agent.submitted == [LINE]

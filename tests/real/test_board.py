"""Real agents use the board with their own shell tool. Codex is in its default sandbox."""

import shutil

import pytest

from coral_tui.paths import data_folder
from coral_tui.teams.relay import Relay


@pytest.fixture(autouse=True)
def _remove_relay_folder(rig):
    yield
    shutil.rmtree(Relay(data_folder()).folder, ignore_errors=True)


def as_person(rig, *arguments):
    done = rig.run("coral-agent", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def work_through_a_task(rig, agent):
    assert "Posted message 1 as api" in agent.run_shell("coral-agent board post '@person ready'")
    as_person(rig, "task", "add", "Count the herons", "--for", "API")
    assert "> Task 1 is for you: Count the herons" in agent.run_shell("coral-agent board wait")
    output = agent.run_shell(
        "coral-agent board read; coral-agent task claim && echo seven | coral-agent task done -"
    )
    assert "0 new messages" in output
    assert "Task 1 is done. Told person." in output
    assert "> seven" in as_person(rig, "board", "read")


@pytest.mark.parametrize("cli", ["claude", "pi"])
def test_with_no_supervisor(rig, cli):
    work_through_a_task(rig, rig.start(cli, cwd="api"))


def test_codex_through_the_supervisor(rig):
    rig.spawn("coral-tui", "watch")
    work_through_a_task(rig, rig.start("codex", cwd="api"))


def test_codex_with_no_supervisor_says_what_it_needs(rig):
    agent = rig.start("codex", cwd="api")
    assert "start `coral-tui`" in agent.run_shell("coral-agent board read")
    as_person(rig, "board", "post", "herons")
    assert f'writable_roots = ["{data_folder()}"]' in agent.run_shell("coral-agent board post lost")
    output = agent.run_shell("coral-agent board read")
    assert "> herons" in output
    assert "stay unread" in output
    assert Relay(data_folder()).apply_waiting() == 0
    assert "lost" not in as_person(rig, "board", "read", "--last", "5")


def test_codex_with_that_setting_needs_no_supervisor(rig):
    data_folder().mkdir(parents=True)
    setting = f'sandbox_workspace_write.writable_roots=["{data_folder()}"]'
    agent = rig.start("codex", cwd="api", args=("-c", setting))
    agent.say("Hello.", "Hello.")
    assert rig.run("coral-tui", "status").returncode == 0
    work_through_a_task(rig, agent)

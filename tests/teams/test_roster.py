"""Names and teams, through a running supervisor."""

import pytest

from coral_tui.errors import UsageError
from coral_tui.teams.board import PERSON
from tests.demo.fake import FakeAgent
from tests.rig.waiting import wait_for


def edit(supervisor, agent, **choices):
    view = supervisor.wait_for(agent.pane)
    supervisor.edit_agent(
        view.key, **{"name": view.name, "team": "", "orchestrator": False, "excluded": False} | choices
    )


def test_a_name_survives_a_clear_and_restarts_of_supervisor_and_agent(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=50_000, in_shell=True)
    first = coral.supervise()
    edit(first, agent, name="lead", orchestrator=True)
    agent.pane.enter("/clear")
    before = first.wait_for(agent.pane, name="lead", orchestrator=True, context_tokens=None)
    first.stop()
    agent.cue("exit")
    agent.pane.wait_for(lambda: agent.pane.show("#{pane_current_command}") == "bash")
    agent.pane.press("Up", "Enter")
    after = coral.supervise().wait_for(agent.pane, name="lead", orchestrator=True, state="idle")
    assert after.key != before.key


def test_a_newcomer_does_not_change_a_name_or_take_one(tmux, coral):
    first = FakeAgent(tmux)
    supervisor = coral.supervise()
    edit(supervisor, first, excluded=True)
    second = FakeAgent(tmux)
    supervisor.wait_for(second.pane, name="project-1", excluded=False)
    supervisor.wait_for(first.pane, name="project", excluded=True)
    with pytest.raises(UsageError, match="already called"):
        edit(supervisor, second, name="Project")


def test_a_regrouped_agent_shares_the_board_and_the_arming_of_its_team(tmux, coral, home):
    lead, guest = FakeAgent(tmux, session="shop"), FakeAgent(tmux, session="lab", cwd=home / "guest")
    stays = FakeAgent(tmux, session="lab", cwd=home / "stays")
    supervisor = coral.supervise()
    edit(supervisor, guest, team="shop")
    supervisor.wait_for(guest.pane, team="shop")
    supervisor.board("shop").post(PERSON, "hello")
    supervisor.arm("shop", True)
    for agent in (lead, guest):
        supervisor.wait_for(agent.pane, unread_messages=1, armed=True)
    supervisor.wait_for(stays.pane, team="lab", unread_messages=0, armed=False)


@pytest.mark.parametrize(("settings", "kept"), [("", 0), ('[teams.main]\nrules = "be kind"', 1)])
def test_a_later_session_of_the_same_name_has_the_board_only_if_the_settings_name_it(
    tmux, coral, settings, kept
):
    coral.configure(settings)
    tmux.shell()
    FakeAgent(tmux, session="main")
    supervisor = coral.supervise()
    supervisor.board("main").add_task(PERSON, "an old task")
    tmux.run("kill-session", "-t", "main")
    supervisor.wait_for(FakeAgent(tmux, session="main").pane)
    assert len(supervisor.board("main").tasks()) == kept


def test_renaming_a_session_keeps_its_team(tmux, coral):
    agent = FakeAgent(tmux, session="old")
    supervisor = coral.supervise()
    supervisor.arm("old", True)
    supervisor.board("old").post(PERSON, "hello")
    tmux.run("rename-session", "-t", "old", "new")
    supervisor.wait_for(agent.pane, team="new", armed=True, unread_messages=1)


def test_a_snooze_holds_a_reset_until_it_is_ended(tmux, coral):
    coral.configure(quiet_seconds=0)
    agent = FakeAgent(tmux, session="main", context_tokens=400_000)
    supervisor = coral.supervise()
    key = supervisor.wait_for(agent.pane).key
    supervisor.snooze(key, 3600)
    supervisor.arm("main", True)
    supervisor.wait_for(agent.pane, armed=True, reason="snoozed for 59m")
    supervisor.let_rounds_pass()
    assert agent.received == b""
    supervisor.snooze(key, 0)
    wait_for(lambda: agent.submitted)


def test_an_agent_that_holds_a_task_is_edited_but_not_regrouped(tmux, coral):
    agent = FakeAgent(tmux, session="main")
    supervisor = coral.supervise()
    board = supervisor.board("main")
    board.claim("project", board.add_task(PERSON, "a job").id)
    with pytest.raises(UsageError, match="holds task 1"):
        edit(supervisor, agent, team="shop")
    edit(supervisor, agent, team="main", orchestrator=True)
    own = supervisor.settings().for_agent("project")
    assert own.orchestrator
    assert not own.team


def test_a_name_with_settings_passes_only_within_its_folder(tmux, coral, home):
    coral.configure("[agents.api]\norchestrator = true")
    tmux.shell()
    first = FakeAgent(tmux, cwd=home / "shop/api", in_shell=True)
    supervisor = coral.supervise()
    supervisor.wait_for(first.pane, name="api", orchestrator=True)
    first.cue("exit")
    supervisor.wait_for(first.pane, state="exited")
    stranger = supervisor.wait_for(FakeAgent(tmux, cwd=home / "bank/api").pane)
    assert (stranger.name == "api", stranger.orchestrator) == (False, False)
    supervisor.wait_for(FakeAgent(tmux, cwd=home / "shop/api").pane, name="api", orchestrator=True)

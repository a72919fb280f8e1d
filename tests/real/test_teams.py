"""Teams and the clearing modes on the real CLIs: by rule, by key, and all three together."""

import pytest

from coral_tui.reset.texts import NOTE_END, NOTE_START, NUDGE
from coral_tui.teams.board import PERSON
from tests.rig.model.replies import shell
from tests.rig.rig import CLIS

RULES = "Never push to main."
TEAM = f'[teams.work]\nrules = "{RULES}"'
OLD = "Remember the old heron."


def first_request_with(agent, text):
    def found():
        return next((request for request in agent.requests("turn") if text in request.text), None)

    return agent.wait_for(found, f"a request that holds {text!r}", timeout=90)


@pytest.mark.parametrize("trigger", ["key", "rule"])
@pytest.mark.parametrize("mode", ["next-task", "handoff"])
def test_a_clearing_mode(rig, agent, coral, mode, trigger):
    agent.say(OLD)
    coral.configure(TEAM, mode=mode, limit_tokens=1000, quiet_seconds=1)
    tui = rig.open_pane("coral-tui", size=(100, 30))
    tui.wait_for_text("would ")
    viewer = coral.supervise()
    if mode == "handoff":
        carried = "The parser is half done: see line 88."
        agent.script(f"{NOTE_START}\n{carried}\n{NOTE_END}")
    else:
        viewer.board("work").add_task(PERSON, carried := "Fix the rounding bug")
        viewer.let_rounds_pass(2)
    tui.press("r" if trigger == "key" else "a")
    tui.wait_for_text("Cancel")
    tui.press("y")
    request = first_request_with(agent, RULES)
    assert carried in request.text
    assert OLD not in request.text


def test_a_mixed_team_posts_wakes_claims_finishes_and_is_reset(rig, coral):
    coral.configure(
        TEAM + "\n[agents.claude]\norchestrator = true",
        auto=True,
        trigger="task",
        mode="next-task",
        quiet_seconds=1,
    )
    lead, *workers = [rig.start(cli, cwd=cli) for cli in CLIS]
    assert lead.cli == "claude"
    for worker in workers:
        worker.say(OLD)
    supervisor = coral.supervise()
    for worker in workers:
        supervisor.wait_for(worker, context_tokens=worker.context_tokens())
        worker.script(
            shell("coral-agent board read"),
            shell("coral-agent task claim"),
            shell("coral-agent task done"),
            "My task is finished.",
        )
    lead.always(lambda request: shell("coral-agent board read") if NUDGE in request.new_text else "Noted.")
    lead.run_shell(
        "coral-agent task add Write the parser && coral-agent task add Write the docs"
        " && coral-agent board post @codex @pi there are two tasks"
    )

    for worker in workers:
        assert "there are two tasks" not in first_request_with(worker, NUDGE).text
        first_request_with(worker, "there are two tasks")
        supervisor.wait_for(
            worker, lambda view: view.reset_times or view.context_tokens is None, state="idle"
        )
    board = supervisor.board("work")
    assert sorted((task.status, task.owner) for task in board.tasks()) == [("done", "codex"), ("done", "pi")]
    first_request_with(lead, NUDGE)

    for worker in workers:
        board.add_task(PERSON, f"Second task of {worker.cli}")
    for worker in workers:
        request = first_request_with(worker, RULES)
        assert "Second task of" in request.text
        assert OLD not in request.text

import shlex

from coral_tui.cli.status import as_line
from coral_tui.supervisor.fleet import AgentView
from tests.demo.fake import FakeAgent
from tests.product import SCRIPTS
from tests.rig.waiting import wait_for
from tests.supervision.test_notices import terminal_at


def agent(name, state, **rest):
    common = {
        "pane": "%1",
        "harness": "pi",
        "team": "t",
        "cwd": "/",
        "state_since": 0,
        "reason": "",
        "limit_tokens": 1,
    }
    return AgentView(key=name, name=name, state=state, needs_person=state == "dialog", **common, **rest)


def test_the_line_stays_short():
    waiting = [agent("a-very-long-name-indeed", "dialog")] * 30
    others = [agent("a", "idle", cost_per_hour_usd=1.25)] * 2 + [agent("b", "busy", unpriced_models=("m",))]
    assert as_line(waiting + others) == (
        "a-very-long-nam…, a-very-long-nam… +28 need you | 1 busy, 2 idle | $2.50+/h"
    )
    assert as_line([agent("a", "idle")]) == "1 idle"


def test_it_is_quiet_with_no_server_and_with_no_agent(tmux, coral):
    no_server = coral.run("status", "--line")
    tmux.shell()
    for done in (no_server, coral.run("status", "--line")):
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_mistake_in_the_settings_shows_in_the_bar(tmux, coral):
    coral.configure(mode="nonsense")
    done = coral.run("status", "--line")
    assert (done.returncode, done.stdout) == (1, "coral-tui: run doctor\n")
    assert "reset.mode" in done.stderr


def test_it_is_not_json_too(coral):
    assert coral.run("status", "--line", "--json").returncode == 2


def wait_for_bar(tmux, command, text):
    pane = tmux.shell()
    tmux.run("set", "-g", "status-right-length", "100")
    tmux.run("set", "-g", "status-right", f"#({shlex.join(map(str, command))})")
    with terminal_at(pane) as shown:
        wait_for(lambda: text in shown(), "the line", detail=shown)


def test_a_real_status_bar_runs_the_command(tmux, home):
    FakeAgent(tmux, cwd=home / "api", context_tokens=50_000)
    FakeAgent(tmux, cwd=home / "web", context_tokens=50_000).cue("ask")
    wait_for_bar(tmux, [SCRIPTS / "coral-tui", "status", "--line"], "web needs you | 1 idle | $")


def test_a_real_status_bar_shows_a_name_as_it_is(tmux, home):
    name = "#[bold]#S#(id)%H"
    (home / "line").write_text(as_line([agent(name, "dialog")]) + "\n")
    wait_for_bar(tmux, ["cat", home / "line"], f"{name} needs you")

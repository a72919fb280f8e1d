import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from coral_tui.demo.cast import cast
from coral_tui.demo.run import run_demo
from coral_tui.errors import UsageError
from coral_tui.supervisor.survey import Survey
from coral_tui.tmux.server import TmuxServer
from tests.rig.tmux import end_process_tree, is_alive
from tests.rig.waiting import wait_for


def demo_command(agents, headless, socket):
    call = f"run_demo({agents}, {headless}, {str(socket)!r})"
    return [sys.executable, "-c", f"from coral_tui.demo.run import run_demo; {call}"]


class Running:
    """What a demo has started, noted while it is there to be asked."""

    def __init__(self, socket):
        self.socket = socket
        self.server = TmuxServer(str(socket))
        tmux = psutil.Process(int(self.server.run("display-message", "-p", "#{pid}")))
        self.processes = [tmux, *tmux.children()]
        self.home = Path(self.processes[1].environ()["HOME"])

    def wait_until_gone(self):
        wait_for(lambda: not any(map(is_alive, self.processes)), "the agents and their server to end")

    def wait_until_cleaned_up(self):
        self.wait_until_gone()
        wait_for(lambda: not self.home.exists() and not self.socket.exists(), "the demo's files to go")


@pytest.fixture
def socket(tmux):
    return tmux.socket.with_name("demo")


@pytest.fixture
def headless(socket):
    started = []

    def start(agents):
        started.append(
            subprocess.Popen(demo_command(agents, True, socket), stdout=subprocess.PIPE, text=True)
        )
        assert "simulated agent" in started[-1].stdout.readline()
        return started[-1], Running(socket)

    yield start
    for process in started:
        process.terminate()
        process.communicate()


def test_the_tui_shows_an_automatic_reset_and_leaves_nothing_behind(tmux, socket, home):
    pane = tmux.new_pane(demo_command(7, False, socket), size=(140, 40))
    pane.wait_for_text(re.compile(r"checkout.*286k"))
    assert "Simulated demo" in pane.screen()
    demo = Running(socket)

    pane.wait_for_text(re.compile(r"checkout.*\b2\dk"), timeout=60)

    typed_in = [
        path.parent.name for path in demo.home.glob("*/projects/*/*.jsonl") if "/compact" in path.read_text()
    ]
    assert [name for name in typed_in if not name.endswith("search")] == [
        re.sub(r"\W|_", "-", str(demo.home / "work/checkout"))
    ]
    pane.press("q")
    demo.wait_until_cleaned_up()
    assert list(home.iterdir()) == []


def test_a_terminated_tui_gives_the_terminal_back(tmux, socket):
    pane = tmux.shell()
    pane.enter(f"{shlex.join(demo_command(1, False, socket))}; echo exit $?")
    pane.wait_for_text("286k")
    demo = Running(socket)
    psutil.Process(pane.pane_pid).children()[0].terminate()
    pane.wait_for_text("exit 0")
    demo.wait_until_cleaned_up()
    assert pane.show("#{alternate_on} #{mouse_any_flag} #{cursor_flag}") == "0 0 1"
    assert "Traceback" not in pane.screen()


def test_the_tui_cleans_up_when_its_terminal_closes(tmux, socket):
    pane = tmux.new_pane(demo_command(1, False, socket))
    pane.wait_for_text("286k")
    demo, process = Running(socket), psutil.Process(pane.pane_pid)
    pane.close()
    demo.wait_until_cleaned_up()
    wait_for(lambda: not is_alive(process), "the demo to exit")


def test_a_supervisor_with_another_home_finds_the_headless_agents(headless, home):
    (home / ".tmux.conf").write_text("set -g @user_config read\n")
    _, demo = headless(7)
    views = [finding.view for finding in Survey(demo.server, home / "config.toml", home / "data").take()]

    assert {view.name: view.state for view in views} == {
        "checkout": "idle",
        "search": "busy",
        "billing": "draft",
        "release": "dialog",
        "importer": "limited",
        "docs": "idle",
        "linter": "busy",
    }
    assert len({view.team for view in views}) == 2
    for view in views:
        assert (view.simulated, view.link, view.armed) == (True, "exact", False)
        assert 0.5 < view.cost_usd < 50
        assert len(view.timeline) >= 20
    assert "@user_config" not in demo.server.run("show-options", "-g")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_a_headless_demo_cleanly(headless, number):
    process, demo = headless(2)
    process.send_signal(number)
    assert process.wait() == 0
    demo.wait_until_cleaned_up()


def test_a_headless_demo_ends_with_its_server(headless):
    process, demo = headless(1)
    demo.server.run("kill-server")
    assert process.wait() == 0
    demo.wait_until_cleaned_up()


def test_a_killed_demo_leaves_no_agents_and_its_socket_can_be_used_again(headless):
    process, demo = headless(2)
    end_process_tree(process.pid)
    demo.wait_until_gone()
    shutil.rmtree(demo.home)
    assert len(headless(1)[1].processes) == 2


def test_a_server_in_use_is_refused_and_left_alone(tmux):
    pane = tmux.shell()
    with pytest.raises(UsageError, match="is in use"):
        run_demo(1, True, str(tmux.socket))
    assert tmux.run("list-panes", "-a", "-F", "#{pane_id}").split() == [pane.pane_id]


def test_a_file_is_not_replaced_by_the_socket(tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    with pytest.raises(UsageError, match="is in use"):
        run_demo(1, True, str(notes))
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("agents", "without_screen", "name", "message"),
    [
        (0, True, "s", "1 to 200 agents"),
        (10**9, True, "s", "1 to 200 agents"),
        (1, False, "s", "needs a terminal"),
        (1, True, "missing/s", "cannot make a socket"),
    ],
)
def test_bad_usage(tmp_path, agents, without_screen, name, message):
    with pytest.raises(UsageError, match=message):
        run_demo(agents, without_screen, str(tmp_path / name))


def test_a_hundred_agents_have_their_own_names_and_ten_are_busy():
    parts = cast(100)
    assert len({part.name for part in parts}) == 100
    assert sum(cue[0] == "work" for part in parts for cue in part.script.opening) == 10

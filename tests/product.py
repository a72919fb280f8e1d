"""Runs the product for tests, in the environment that the fixtures have set."""

import contextlib
import json
import os
import pty
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from coral_tui import paths
from coral_tui.store.activity import recent_activity
from coral_tui.store.state import open_state
from coral_tui.supervisor.service import Supervisor
from tests.rig.waiting import wait_for

SCRIPTS = Path(sysconfig.get_path("scripts"))


class Coral(contextlib.ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home = home

    def run(self, *arguments, program="coral-tui", env=None):
        command = [SCRIPTS / program, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=120, env=os.environ | (env or {})
        )
        assert "Traceback" not in done.stderr
        return done

    def spawn(self, *arguments):
        """Start a command. What it prints is in the file at `.log`."""
        with tempfile.NamedTemporaryFile(dir=self.home, delete=False) as log:
            process = subprocess.Popen([SCRIPTS / "coral-tui", *arguments], stdout=log, stderr=log)
        process.log = Path(log.name)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def status(self, **env):
        """The agents by pane id."""
        done = self.run("status", "--json", env=env)
        assert done.returncode == 0, done.stderr
        return {agent["pane"]: agent for agent in json.loads(done.stdout)["agents"]}

    def configure(self, text="", **reset):
        lines = ["[reset]", *(f"{key} = {json.dumps(value)}" for key, value in reset.items()), text]
        paths.settings_file().parent.mkdir(parents=True, exist_ok=True)
        draft = paths.settings_file().with_suffix(".new")
        draft.write_text("\n".join(lines))
        draft.replace(paths.settings_file())

    def supervise(self):
        watched = Watched()
        self.callback(watched.stop)
        return watched

    def activity(self):
        """The messages of the log, oldest first."""
        return [entry.message for entry in reversed(recent_activity(open_state(paths.data_folder()), 1000))]

    def wait_for_activity(self, text, timeout=60):
        def found():
            return next((message for message in self.activity() if text in message), None)

        return wait_for(found, f"{text!r} in the log", timeout=timeout, detail=lambda: str(self.activity()))


class Watched(Supervisor):
    """A running supervisor that keeps its latest picture."""

    def __init__(self):
        super().__init__()
        self.fleet, self.rounds = None, 0
        self.start(self._keep)
        wait_for(lambda: self.fleet, "the first round")

    def _keep(self, fleet):
        self.fleet = fleet
        self.rounds += 1

    def view(self, pane):
        return next((agent for agent in self.fleet.agents if agent.pane == pane.pane_id), None)

    def wait_for(self, pane, condition=None, **expected):
        """Wait until the pane's agent has these fields. A `reason` need only be part of its own."""

        def matches():
            view = self.view(pane)
            return (
                view
                and all(
                    value in view.reason if name == "reason" else getattr(view, name) == value
                    for name, value in expected.items()
                )
                and (condition is None or condition(view))
                and view
            )

        def detail():
            view = self.view(pane)
            facts = view and {name: getattr(view, name) for name in (*expected, "state", "reason", "link")}
            return f"{facts or self.fleet}\n{pane.screen()}"

        return wait_for(matches, str(expected), detail=detail)

    def let_rounds_pass(self, count=4):
        """Give it every chance to do what it must not."""
        goal = self.rounds + count
        wait_for(lambda: self.rounds >= goal, "more rounds")


@contextlib.contextmanager
def person_at(pane, session=None):
    """Attach a real client to the pane, and yield a function that presses keys on its terminal."""
    pane.command("select-window")
    keyboard, terminal = pty.openpty()
    command = ["tmux", "-u", "-S", str(pane.tmux.socket), "attach", "-t", session or pane.pane_id]
    client = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=pane.tmux.env)
    drain = subprocess.Popen(["cat"], stdin=keyboard, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_for(lambda: pane.show("#{window_active_clients}") == "1", "the client to attach")
        yield lambda keys: os.write(keyboard, keys.encode())
    finally:
        for process in (client, drain):
            process.kill()
            process.wait()
        os.close(keyboard)
        os.close(terminal)

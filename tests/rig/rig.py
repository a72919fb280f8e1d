"""A scratch home, a private tmux server and a stand-in model server, with real CLIs between them."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

from tests.rig.clis.claude import Claude
from tests.rig.clis.codex import Codex
from tests.rig.clis.pi import Pi
from tests.rig.model.server import ModelServer
from tests.rig.requirements import cli_folders, why_clis_cannot_run
from tests.rig.tmux import PrivateTmux, end_process_tree

DRIVERS = {driver.cli: driver for driver in (Claude, Codex, Pi)}
CLIS = tuple(DRIVERS)


class Rig:
    """Use it as a context manager. On exit it ends all that it started and removes its home."""

    def __init__(self, clock=time.time):
        if reason := why_clis_cannot_run():
            raise RuntimeError(reason)
        self.agents = []
        self._exits = contextlib.ExitStack()
        # Codex's sandbox may write to /tmp, so a home there would hide what fails in a real one.
        self.home = Path(tempfile.mkdtemp(prefix="rig", dir="/var/tmp")).resolve()
        self._exits.callback(shutil.rmtree, self.home, ignore_errors=True)
        self.server = self._exits.enter_context(ModelServer(clock))
        self._exits.callback(self._clean_up_agents)
        path = os.pathsep.join(map(str, [sysconfig.get_path("scripts"), *cli_folders(), os.environ["PATH"]]))
        self.tmux = self._exits.enter_context(PrivateTmux(self.home, {"PATH": path}))
        self.env = self.tmux.env
        # Codex runs commands in a login shell, which resets PATH.
        for profile in (".profile", ".zprofile"):
            (self.home / profile).write_text(f"export PATH={shlex.quote(path)}\n")
        self.project = self.folder("project")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._exits.close()
        if self.server.crashes:
            raise RuntimeError("The stand-in server crashed:\n" + "\n".join(self.server.crashes))

    def _clean_up_agents(self):
        for agent in self.agents:
            agent.clean_up()

    def folder(self, path):
        """Make a folder. A relative path is under the home."""
        folder = self.home / path
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def start(
        self,
        cli,
        *,
        cwd="project",
        args=(),
        env=None,
        session="work",
        config_dir=None,
        size=(120, 36),
        **options,
    ):
        """Start `cli` from a bash prompt in a new window, and return it once it is ready for a prompt.

        `options` are those of the driver's `configure`, such as `daemon=True` for Codex.
        """
        name = f"{cli}-{len(self.agents) + 1}"
        agent = DRIVERS[cli](self, name, self.folder(cwd), config_dir and self.folder(config_dir))
        self.agents.append(agent)
        agent.open(args, env or {}, session, size, options)
        return agent

    def write_settings(self, toml):
        (self.folder(".config/coral-tui") / "config.toml").write_text(toml)

    def run(self, *command, env=None, cwd=None, stdin="", timeout=60):
        """Run a command to its end, outside tmux, and return the `CompletedProcess`."""
        options = self._process_options(env, cwd)
        return subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, **options)

    def spawn(self, *command, env=None, cwd=None):
        """Start a command outside tmux and return its `Popen`. Its output goes to the file at `.log`."""
        with tempfile.NamedTemporaryFile(dir=self.folder("logs"), suffix=".log", delete=False) as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = subprocess.Popen(command, **streams, **self._process_options(env, cwd))
        process.log = Path(log.name)
        self._exits.callback(_end, process)
        return process

    def open_pane(self, *command, session="person", cwd=None, **where):
        """Run a command, such as the TUI, from a bash prompt in a new pane, and return the pane."""
        pane = self.tmux.shell(session=session, cwd=cwd or self.home, **where)
        pane.enter(shlex.join(map(str, command)))
        return pane

    def _process_options(self, env, cwd):
        return {"env": self.env | (env or {}), "cwd": cwd or self.home, "encoding": "utf-8"}


def _end(process):
    if process.poll() is None:
        end_process_tree(process.pid)
        process.wait()

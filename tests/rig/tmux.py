"""A private tmux server for tests, and its panes."""

import contextlib
import itertools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil

from tests.rig.waiting import wait_for

PROMPT = "dev$"


class PrivateTmux:
    """A tmux server with no configuration. It starts with its first pane and ends with `close()`.

    Its socket is the default one under its own TMUX_TMPDIR, so any program run with `env` finds it.
    """

    def __init__(self, home, env=None):
        self.home = Path(home)
        # A socket path holds about 100 bytes, fewer than pytest's folders can take.
        self._folder = Path(tempfile.mkdtemp(prefix="ct", dir="/tmp")).resolve()
        self.socket = self._folder / f"tmux-{os.getuid()}" / "default"
        self.socket.parent.mkdir(mode=0o700)
        self.env = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": shutil.which("bash"),
            "TMUX_TMPDIR": str(self._folder),
            **(env or {}),
        }
        self._numbers = itertools.count(1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def run(self, *args, stdin=None, check=True):
        """Run one tmux command and return what it printed."""
        command = ["tmux", "-u", "-S", str(self.socket), "-f", "/dev/null", *map(str, args)]
        done = subprocess.run(
            command, input=stdin, env=self.env, capture_output=True, encoding="utf-8", timeout=30
        )
        if check and done.returncode:
            raise RuntimeError(f"{shlex.join(command)}: {done.stderr.strip()}")
        return done.stdout

    def new_pane(self, command, *, session=None, cwd=None, env=None, size=(120, 36)):
        """Run `command` (a list of words) in a new window of `session`, which is made if need be."""
        session = session or f"s{next(self._numbers)}"
        width, height = size
        if session in self.run("list-sessions", "-F", "#{session_name}", check=False).splitlines():
            where = ["new-window", "-t", f"={session}:"]
        else:
            where = ["new-session", "-s", session, "-x", width, "-y", height]
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        options = ["-d", "-P", "-F", "#{pane_id}", "-c", cwd or self.home]
        pane = Pane(self, self.run(*where, *options, "env", *variables, *command).strip())
        pane.resize(width, height)
        return pane

    def shell(self, *, env=None, **where):
        """A new pane at a bash prompt. It takes the options of `new_pane`."""
        env = {"PS1": f"{PROMPT} ", "HISTFILE": "/dev/null", **(env or {})}
        pane = self.new_pane(["bash", "--noprofile", "--norc"], env=env, **where)
        pane.wait_for_text(PROMPT)
        return pane

    def close(self):
        """End the server and every process under it."""
        if pid := self.run("display-message", "-p", "#{pid}", check=False).strip():
            end_process_tree(int(pid))
        shutil.rmtree(self._folder, ignore_errors=True)


class Pane:
    def __init__(self, tmux, pane_id):
        self.tmux = tmux
        self.pane_id = pane_id

    def command(self, verb, *args):
        """Run a tmux command aimed at this pane."""
        return self.tmux.run(verb, "-t", self.pane_id, *args)

    def show(self, template):
        """Expand a tmux format, such as `#{pane_title}`."""
        return self.command("display-message", "-p", template).removesuffix("\n")

    @property
    def pane_pid(self):
        return int(self.show("#{pane_pid}"))

    def screen(self, *, styled=False):
        return self.command("capture-pane", "-p", *(["-e"] if styled else []))

    def press(self, *keys):
        self.command("send-keys", *keys)

    def type(self, text):
        """Send `text` as keystrokes."""
        self._send(text, "-r")

    def paste(self, text):
        """Send `text` as a bracketed paste."""
        self._send(text, "-p")

    def _send(self, text, flag):
        buffer = f"test{self.pane_id}"
        self.tmux.run("load-buffer", "-b", buffer, "-", stdin=text)
        self.command("paste-buffer", "-d", flag, "-b", buffer)

    def enter(self, line):
        """Type a line at a shell prompt and run it."""
        self.type(line)
        self.press("Enter")

    def resize(self, width, height):
        self.command("resize-window", "-x", width, "-y", height)

    def close(self):
        self.command("kill-pane")

    def wait_for(self, condition, what="", *, timeout=30):
        """Like `waiting.wait_for`, with the screen in the error."""
        return wait_for(condition, what, timeout=timeout, detail=self.screen)

    def wait_for_text(self, text, *, gone=False, timeout=30):
        """Wait until the screen shows `text` (a string or compiled pattern), or no longer does."""
        pattern = text if isinstance(text, re.Pattern) else re.compile(re.escape(text))
        what = f"{pattern.pattern!r} to {'leave' if gone else 'reach'} the screen"
        self.wait_for(lambda: bool(pattern.search(self.screen())) != gone, what, timeout=timeout)


def end_process_tree(pid):
    """Kill a process that a test started, with its descendants, and wait until they are gone."""
    try:
        root = psutil.Process(pid)
        processes = [root, *root.children(recursive=True)]
    except psutil.NoSuchProcess:
        return
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(is_alive, processes)), f"process {pid} and its children to end")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False

"""The demo's simulated agent, alone in a test's pane. The Claude Code adapter takes it for the real one.

agent = FakeAgent(tmux, context_tokens=300_000, compaction="fails")
agent.cue("ask")                              # or work, finish, grow, hit_limit, type, exit: see Agent
agent.change(after_paste=[("type", "oops")])  # any field of Script
assert agent.received == b""
"""

import json
import os
import shlex
import tempfile
from pathlib import Path

from coral_tui.demo.agent.script import CONTROL_PIPE, LOG_FILE, Script
from coral_tui.demo.launch import prepare_agent


class FakeAgent:
    def __init__(self, tmux, *, session=None, cwd=None, size=(100, 30), in_shell=False, **script):
        """Start one on a `PrivateTmux`. With `in_shell`, bash gets the pane when it exits or is suspended."""
        self.home = tmux.home
        self._folder = Path(tempfile.mkdtemp(prefix="fake-", dir=self.home)) / "agent"
        cwd = Path(cwd or self.home / "project")
        command = prepare_agent(Script(**script, log=True), self._folder, self.home, cwd)
        if in_shell:
            self.pane = tmux.shell(session=session, cwd=cwd, size=size)
            self.pane.enter(shlex.join(command))
        else:
            self.pane = tmux.new_pane(command, session=session, cwd=cwd, size=size)
        self.pane.wait_for(lambda: self._logged("played"), "the fake agent to start")
        [self.pid] = self._logged("started")

    def cue(self, name, *arguments):
        """Call a method of `Agent`, and wait until the screen and the files show it."""
        played = len(self._logged("played"))
        pipe = os.open(self._folder / CONTROL_PIPE, os.O_WRONLY | os.O_NONBLOCK)
        with open(pipe, "w") as control:
            control.write(json.dumps([name, *arguments]) + "\n")
        self.pane.wait_for(
            lambda: len(self._logged("played")) > played or not self._status_file.exists(), f"the cue {name}"
        )

    def change(self, **fields):
        self.cue("change", fields)

    @property
    def received(self):
        """Every byte that reached the agent."""
        return bytes.fromhex("".join(self._logged("received")))

    @property
    def submitted(self):
        """The text of each Enter, with collapsed pastes in full."""
        return self._logged("submitted")

    @property
    def answered(self):
        """For each dialog that a key closed, whether it was approved."""
        return self._logged("answered")

    @property
    def status(self):
        return json.loads(self._status_file.read_text())["status"]

    @property
    def transcript(self):
        """The current session's file, or None before its first prompt."""
        session_id = json.loads(self._status_file.read_text())["sessionId"]
        return next(self.home.glob(f".claude/projects/*/{session_id}.jsonl"), None)

    @property
    def _status_file(self):
        return self.home / f".claude/sessions/{self.pid}.json"

    def _logged(self, kind):
        log = self._folder / LOG_FILE
        whole_lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [value for logged, value in map(json.loads, whole_lines) if logged == kind]

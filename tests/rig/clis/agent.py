"""A real CLI in a pane, driven as a person would drive it."""

import itertools
import os
import shlex
from pathlib import Path

import psutil

from tests.rig.model.replies import Failure, shell
from tests.rig.model.request import BYTES_PER_TOKEN
from tests.rig.tmux import Pane

# Each CLI passes a tool result of this size to the model whole.
BULK_CHUNK_TOKENS = 6000
BULK_LINE = "the quick brown fox jumps over the lazy dog while the build runs on and on"
GUARDED_COMMAND = "touch approved-by-a-person"


class Agent(Pane):
    """Subclasses say how one CLI is configured and what its screen looks like."""

    cli: str
    config_variable: str
    default_config: str
    approval_step = shell(GUARDED_COMMAND)
    approval_text: str
    picker_text: str
    compaction_mark: bytes

    def __init__(self, rig, name, cwd, config_dir):
        super().__init__(rig.tmux, pane_id=None)
        self.rig = rig
        self.name = name
        self.cwd = cwd
        self.has_custom_config = config_dir is not None
        self.config_dir = config_dir or rig.home / self.default_config
        self.key = name
        self._bulk_chunks = itertools.count(1)

    def configure(self, **options):
        """Write the files that take the CLI straight to its prompt. Return its arguments and variables."""
        raise NotImplementedError

    def is_ready(self):
        raise NotImplementedError

    def is_idle(self):
        raise NotImplementedError

    def clean_up(self):
        """End whatever the CLI left running outside its pane."""

    def open(self, args, env, session, size, options):
        self.config_dir.mkdir(parents=True, exist_ok=True)
        self._own_args, own_env = self.configure(**options)
        if self.has_custom_config:
            own_env[self.config_variable] = self.config_dir
        self.account = self.rig.server.open_account(self.name, self.cli, self.key, self.cwd)
        self.pane_id = self.tmux.shell(session=session, cwd=self.cwd, env=own_env | env, size=size).pane_id
        self.launch(*args)

    def launch(self, *args):
        """Start the CLI from the pane's shell prompt; after `quit()`, start it again."""
        self.enter("clear; " + shlex.join(map(str, [self.cli, *self._own_args, *args])))
        self.wait_for(lambda: self.pid and self.is_ready(), f"{self.name} to start", timeout=90)

    def quit(self):
        self.submit("/quit")
        self.wait_for(lambda: not self.pid, f"{self.name} to exit")
        self.enter("clear")
        self.wait_for(lambda: len(self.screen().split()) == 1, "the shell prompt")

    @property
    def pid(self):
        """The process that the pane's shell started, or None."""
        children = psutil.Process(self.pane_pid).children()
        return children[0].pid if children else None

    def script(self, *steps, kind="turn"):
        self.account.script(*steps, kind=kind)

    def always(self, step, *, kind="turn"):
        self.account.always(step, kind=kind)

    def requests(self, kind=None):
        return self.account.requests(kind)

    def cost_dollars(self):
        """What the server billed this agent, titles aside."""
        return self.account.cost_dollars()

    def context_tokens(self):
        """The size that the server reported for the last turn, added up as this CLI adds it up."""
        return self.account.last_turn().usage.total_tokens

    def transcript(self):
        """The file that records the last reply, or None until the CLI has written it."""
        response_id = self.account.last_turn().response_id.encode()
        # Unlike rglob, os.walk passes over a folder that the CLI deletes meanwhile.
        files = [Path(folder, name) for folder, _, names in os.walk(self.rig.home) for name in names]
        holders = [path for path in files if path.suffix == ".jsonl" and response_id in path.read_bytes()]
        return max(holders, key=lambda path: path.stat().st_mtime, default=None)

    def draft(self, text):
        """Leave `text` in the input, unsent."""
        before = self.screen()
        self.paste(text)
        if len(text) < 60 and "\n" not in text:
            shown = text.strip()
            self.wait_for(lambda: (now := self.screen()) != before and shown in now, "the draft to show")
        else:
            self.wait_for(lambda: self.screen() != before, "the draft to show")

    def erase_draft(self, text):
        self.press("End", *["BSpace"] * len(text))
        self.wait_for_text(text, gone=True)

    def submit(self, text, *steps):
        """Send a prompt or command, with the model's replies to it, and do not wait for them."""
        self.script(*steps)
        self.account.expected_prompt = text.strip()
        self.draft(text)
        self.press("Enter")

    def say(self, text, *steps):
        """Send a prompt, wait for its turn to end, and return the turn's last request."""
        earlier = len(self.requests("turn"))
        self.submit(text, *steps)
        return self.wait_for_turn(after=earlier)

    def wait_for_turn(self, *, after=0, timeout=120):
        """Wait until a turn request later than the first `after` has ended the turn, on disk too."""

        def ending():
            for request in self.requests("turn")[after:][-1:]:
                if request.status and (isinstance(request.reply, Failure) or not request.reply.calls):
                    recorded = request.usage is None or self.transcript()
                    return request if recorded and self.is_idle() else None
            return None

        return self.wait_for(ending, f"{self.name}'s turn to end", timeout=timeout)

    def wait_until_idle(self):
        self.wait_for(self.is_idle, f"{self.name} to be idle")

    def run_shell(self, command):
        """Have the agent run `command` with its own shell tool, and return what the model gets back."""
        return self.say("Run the command.", shell(command)).tool_results[-1]

    def grow(self, tokens):
        """Add about `tokens` of tool output, then one short turn, as Claude never sheds its newest reply.

        Pi keeps its newest 20,000 tokens, so it needs more than that before it can compact.
        """
        steps = []
        for start in range(0, tokens, BULK_CHUNK_TOKENS):
            label = f"log {next(self._bulk_chunks):04} line"
            line_bytes = len(f"{label} 000 {BULK_LINE}\n")
            lines = min(BULK_CHUNK_TOKENS, tokens - start) * BYTES_PER_TOKEN // line_bytes + 1
            steps.append(shell(f"seq -f '{label} %03g {BULK_LINE}' {lines}"))
        self.say("Read the logs.", *steps, "I have read the logs.")
        return self.say("Thank you.", "You are welcome.")

    def compact(self):
        """Type the CLI's own compact command and wait until the transcript records the compaction."""
        transcript = self.transcript()
        earlier = transcript.read_bytes().count(self.compaction_mark)
        self.submit("/compact")
        self.wait_for(lambda: transcript.read_bytes().count(self.compaction_mark) > earlier, "a compaction")
        self.wait_until_idle()

    def raise_dialog(self):
        """Stop the agent in mid-turn at a real approval dialog."""
        self.submit("Make the marker file.", self.approval_step)
        self.wait_for(self.shows_dialog, "an approval dialog")

    def shows_dialog(self):
        return self.approval_text in self.screen()

    def approve(self):
        """Answer yes, again if need be: Claude Code ignores keys in a dialog's first moments."""

        def answered():
            if self.shows_dialog():
                self.press("Enter")
            return self.was_approved()

        self.wait_for(answered, "the approved command to run")

    def was_approved(self):
        return (self.cwd / GUARDED_COMMAND.split()[-1]).exists()

    def open_picker(self):
        """Open the model picker: a real dialog with no turn running."""
        self.submit("/model")
        self.wait_for_text(self.picker_text)

    def dismiss_dialog(self):
        self.press("Escape")
        for text in (self.approval_text, self.picker_text):
            self.wait_for_text(text, gone=True)
        self.wait_until_idle()

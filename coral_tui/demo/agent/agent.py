"""What a simulated agent does. Each public method is also a cue that a script or a test can give."""

import sched
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from coral_tui.demo.agent.input_box import InputBox
from coral_tui.demo.agent.script import Cue, Script
from coral_tui.demo.agent.session import Session
from coral_tui.demo.agent.story import COMPACTED_TOKENS, Story, write_past
from coral_tui.demo.agent.view import View
from coral_tui.reset import texts

_STEP_SECONDS = 3
_FOLLOW_UP_SECONDS = 1.5
_AUTO_COMPACT_TOKENS = 400_000
_LIMIT_SECONDS = 2 * 3600

# Yields the seconds to wait before it goes on.
Activity = Iterator[float]


class Agent:
    def __init__(self, script: Script, config_folder: Path) -> None:
        self.script = script
        self.timers = sched.scheduler()
        self.box = InputBox()
        self.view = View(script.model)
        self.session = Session(config_folder, script)
        self._config_folder = config_folder
        self._story = Story(script.topic)
        self._queued: deque[tuple[str, str]] = deque()
        self._next_step: sched.Event | None = None
        self._open_call: str | None = None
        if script.context_tokens:
            write_past(self.session, self._story, self.view)

    @property
    def status(self) -> str:
        return "waiting" if self.view.dialog_command else "busy" if self._next_step else "idle"

    def play(self, cue: Cue) -> None:
        name, *arguments = cue
        getattr(self, name)(*arguments)

    def later(self, seconds: float, action: Callable[..., None], *arguments: object) -> None:
        if seconds:
            self.timers.enter(seconds, 0, action, arguments)
        else:
            action(*arguments)

    def change(self, fields: dict[str, Any]) -> None:
        self.script = self.session.script = self.script._replace(**fields)

    def type(self, text: str) -> None:
        self.box.type(text)

    def submit(self, sent: str, shown: str) -> None:
        if self.status != "idle":
            self._queued.append((sent, shown))
            return
        # As in Claude Code, a command inside a collapsed paste is only a prompt.
        command = shown.split()[0]
        if command == "/clear" and not self.script.ignores_clear:
            self.session = Session(self._config_folder, self.script)
            self.session.command("clear")
            self.view.clear()
            self._play_all(self.script.after_clear)
        self.view.show_prompt(shown)
        if command == "/exit":
            self.exit()
        elif command == "/compact":
            self._advance(self._compaction(sent.strip().removeprefix(command).strip()))
        elif sent.strip() == texts.NOTE_REQUEST:
            self._write_note(sent)
        elif command != "/clear":
            reply = f"I am simulated, so I can only say that I got {len(sent):,} characters from you."
            self._advance(self._turn(sent, reply, self.script.turn_seconds))

    def work(self, seconds: float = float("inf")) -> None:
        self.interrupt()
        self.view.show_prompt(prompt := self._story.next_prompt())
        self._advance(self._turn(prompt, self._story.reply(), seconds))

    def finish(self) -> None:
        """End the turn now, as if the work were done."""
        self._stop_activity("Done")
        self._reply(self._story.reply(), self.script.turn_seconds)
        self._run_queued()

    def interrupt(self) -> None:
        if self.status != "idle":
            self._stop_activity("Interrupted", failed=True)
            self.session.interrupt()
            self.view.show_result("Interrupted")
            self._run_queued()

    def grow(self, context_tokens: int) -> None:
        """Take one instant turn that ends at this size."""
        self.session.prompt(self._story.next_prompt())
        self.session.context_tokens = context_tokens
        self._reply(self._story.reply(), 0)

    def ask(self, command: str = "git push origin main") -> None:
        """Open a permission dialog."""
        self._stop_activity("Done")
        self.session.prompt(prompt := "Ship it when you are ready.")
        self.view.show_prompt(prompt)
        self._open_call = self.session.call_tool("Bash", {"command": command}, 120)
        self.view.show_call(f"Bash({command})")
        self.view.dialog_command = command

    def start_job(self, job_id: str, command: str = "npm run dev") -> None:
        """Leave a background shell running."""
        self.session.prompt("Start it in the background.")
        self.session.start_job(job_id, command)
        self._reply("It is running.", 0)

    def end_job(self, job_id: str) -> None:
        self.session.end_job(job_id)
        self._reply("It has finished.", 0)

    def hit_limit(self) -> None:
        self._stop_activity("Done")
        resets_at = time.time() + _LIMIT_SECONDS
        self.view.limit_resets = time.strftime("%I:%M%p", time.localtime(resets_at)).lstrip("0").lower()
        notice = f"You've hit your limit · resets {self.view.limit_resets}"
        self.session.prompt(prompt := self._story.next_prompt())
        self.session.limit(notice, resets_at)
        self.view.show_prompt(prompt)
        self.view.show_result(notice)

    def exit(self) -> None:
        raise SystemExit

    def _turn(self, prompt: str, reply: str, seconds: float) -> Activity:
        started, random = time.monotonic(), self._story.random
        self.view.limit_resets = None
        self.session.prompt(prompt)
        while (elapsed := time.monotonic() - started) < seconds:
            if self.session.context_tokens > _AUTO_COMPACT_TOKENS and elapsed > _STEP_SECONDS:
                self.session.compact(self._story.summary(), COMPACTED_TOKENS, 0, automatic=True)
            step = self._story.step()
            self._open_call = self.session.call_tool(step.tool, step.arguments, random.randint(80, 500))
            self.view.show_call(step.title)
            self.view.spinner = f"Working… ({elapsed:.0f}s)"
            yield min(_STEP_SECONDS, seconds - elapsed)
            self._close_call(step.result)
        self._reply(reply, elapsed)

    def _compaction(self, instruction: str) -> Activity:
        if not self.session.has_messages:
            self._fail("Error: No messages to compact")
            return
        self.view.spinner = "Compacting conversation…"
        yield self.script.compact_seconds
        if self.script.compaction == "fails":
            self._fail("Error during compaction: the simulated request failed")
            return
        before = self.session.context_tokens
        after = min(before, COMPACTED_TOKENS) if self.script.compaction == "shrinks" else before
        self.session.compact(self._story.summary(), after, self.script.compact_seconds)
        self.session.command("compact", instruction)
        self.view.show_result("Compacted (ctrl+o to see full summary)")
        self.later(_FOLLOW_UP_SECONDS, self._follow_up)

    def _follow_up(self) -> None:
        if self.status == "idle":
            self._play_all(self.script.after_compaction)

    def _play_all(self, cues: Iterable[Cue]) -> None:
        for cue in cues:
            self.play(cue)

    def _write_note(self, request: str) -> None:
        script = self.script
        marked = f"{texts.NOTE_START}\n{script.note}\n{texts.NOTE_END}"
        self.session.prompt(request)
        if script.note_ending == "done":
            self._reply(marked if script.note_reply is None else script.note_reply, 0)
        else:
            self.session.broken_reply(marked, interrupted=script.note_ending == "interrupted")
        self._play_all(script.after_note)

    def _fail(self, error: str) -> None:
        self.session.command_failed(error)
        self.view.show_result(error)

    def _reply(self, text: str, turn_seconds: float) -> None:
        self.session.reply(text, turn_seconds)
        self.view.show_reply(text, turn_seconds)

    def _advance(self, activity: Activity) -> None:
        wait_seconds = next(activity, None)
        if wait_seconds is None:
            self._next_step = self.view.spinner = None
            self._run_queued()
        else:
            self._next_step = self.timers.enter(wait_seconds, 0, self._advance, (activity,))

    def _run_queued(self) -> None:
        while self._queued and self.status == "idle":
            self.submit(*self._queued.popleft())

    def _stop_activity(self, result: str, failed: bool = False) -> None:
        if self._next_step:
            self.timers.cancel(self._next_step)
        self._next_step = self.view.spinner = self.view.dialog_command = None
        self._close_call(result, failed)

    def _close_call(self, result: str, failed: bool = False) -> None:
        if self._open_call:
            self.session.tool_result(self._open_call, result, self._story.random.randint(200, 1200), failed)
            self._open_call = None
            if not failed:
                self.view.show_result(result)

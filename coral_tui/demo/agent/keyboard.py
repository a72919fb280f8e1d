"""What each key does in a simulated agent."""

import os
import signal
import time
from collections.abc import Callable

from coral_tui.demo.agent import keys
from coral_tui.demo.agent.agent import Agent

_ESCAPE_SECONDS = 0.05
_BURST_KEYS = 3
_BURST_GAP_SECONDS = 0.008
_AFTER_BURST_SECONDS = 0.12


class Keyboard:
    def __init__(self, agent: Agent, log: Callable[[str, object], None]) -> None:
        self._agent = agent
        self._log = log
        self._decoder = keys.KeyDecoder()
        self._typed_at = 0.0
        self._fast_keys = 0

    def receive(self, data: bytes) -> None:
        self._log("received", data.hex())
        self._agent.later(self._agent.script.echo_seconds, self._decode, data, time.monotonic())

    def _decode(self, data: bytes, at: float) -> None:
        for key in self._decoder.feed(data):
            if isinstance(key, keys.Paste):
                self._paste(key.text)
            elif self._agent.status == "waiting" and key in (keys.ENTER, "1", "2"):
                self._answer(approved=key != "2")
            else:
                self._press(key, at)
        if data.endswith(keys.ESCAPE.encode()):
            self._agent.later(_ESCAPE_SECONDS, self._escape)

    def _paste(self, text: str) -> None:
        agent, cues = self._agent, self._agent.script.after_paste
        agent.box.paste(text)
        agent.change({"after_paste": ()})
        for cue in cues:
            agent.play(cue)

    def _answer(self, approved: bool) -> None:
        self._log("answered", approved)
        if approved:
            self._agent.finish()
        else:
            self._agent.interrupt()

    def _escape(self) -> None:
        if not self._decoder.take_escape():
            return
        if self._agent.status == "waiting":
            self._log("answered", False)
        self._agent.interrupt()

    def _press(self, key: str, at: float) -> None:
        agent, box = self._agent, self._agent.box
        in_burst = self._fast_keys >= _BURST_KEYS and at - self._typed_at < _AFTER_BURST_SECONDS
        if key == "\n" or (key == keys.ENTER and in_burst and agent.script.fast_keys_paste):
            box.type("\n")
        elif key == keys.ENTER and box.shown.strip():
            self._log("submitted", box.sent)
            agent.later(agent.script.react_seconds, self._submit, box.sent, box.shown)
        elif key == keys.BACKSPACE:
            box.backspace()
        elif key == keys.CTRL_U or (key == keys.CTRL_C and box.shown):
            box.clear()
        elif key == keys.CTRL_C:
            agent.interrupt()
        elif key == keys.CTRL_D and not box.shown:
            agent.exit()
        elif key == keys.CTRL_Z:
            os.kill(0, signal.SIGTSTP)
        elif key.isprintable():
            self._fast_keys = self._fast_keys + 1 if at - self._typed_at < _BURST_GAP_SECONDS else 1
            self._typed_at = at
            box.type(key)

    def _submit(self, sent: str, shown: str) -> None:
        self._agent.box.clear()
        self._agent.submit(sent, shown)

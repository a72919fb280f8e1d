"""What Codex's hooks run, once the shell script has found something to do.

    python -m harnesses.codex.hook EVENT PARENT_PID COMMAND...

The script discards errors and the exit status, so whatever goes wrong here, the prompt goes on.
"""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile

from msgspec import Struct, json, structs

from harnesses import events as ev
from harnesses.codex import payloads as raw
from harnesses.codex.parser import RolloutParser
from harnesses.integration import PROTOCOL, Call, Plan

DEADLINE_SECONDS = 5
HELD_NOTICE = "coral-tui has your message, and will send it with a fresh context."
_TAIL_BYTES = 2**20
# The hook gets only a prompt's text. These stand for an image, skill or plugin that travels beside it.
_ATTACHMENT = re.compile(r"\[Image #\d+\]|(?<![^\s\[(])(?:@\w|\$(?![A-Z_]+\b)[^\W\d])")


class HookInput(Struct):
    session_id: str
    transcript_path: str | None = None
    turn_id: str = ""
    prompt: str = ""
    agent_id: str | None = None  # a subagent's


def can_be_held(hook: HookInput) -> bool:
    """Whether a clear and a paste would give the agent this prompt as it was meant."""
    if hook.agent_id or not hook.prompt.strip() or _ATTACHMENT.search(hook.prompt):
        return False
    return bool(hook.transcript_path and _opens_plain_turn(hook.transcript_path, hook.turn_id))


def _opens_plain_turn(rollout: str, turn_id: str) -> bool:
    """Codex records a turn's start before the hook runs, and a prompt only after it."""
    with open(rollout, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
        lines = file.readlines()
    parser = RolloutParser()
    for line in reversed(lines):
        try:
            record = parser.parse(line)
        except ValueError:
            return False
        for event in record.events if record else ():
            if isinstance(event, ev.TurnStarted):
                turn = json.decode(line, type=raw.Body[raw.Turn]).payload
                # A clear would take the agent out of Plan mode.
                return turn.turn_id == turn_id and turn.collaboration_mode_kind in (None, "default")
            if not isinstance(event, ev.Described | ev.Sized):
                return False
    return False


def _pane_pid(parent_pid: int) -> int | None:
    """The daemon runs the hooks of every pane, and belongs to none."""
    import psutil

    from harnesses.codex.adapter import HARNESS

    with suppress(psutil.Error):
        parent = psutil.Process(parent_pid)
        if HARNESS.recognises(parent.name(), parent.cmdline()):
            return parent_pid
    return None


def _tell(command: Sequence[str], event: str, call: Call) -> None:
    with TemporaryFile() as message:
        message.write(json.encode(call))
        message.seek(0)
        subprocess.Popen([*command, event], stdin=message, stdout=subprocess.DEVNULL, start_new_session=True)


def _is_taken(command: Sequence[str], call: Call) -> bool:
    try:
        answer = subprocess.run(
            [*command, "wake"],
            input=json.encode(call),
            stdout=subprocess.PIPE,
            timeout=DEADLINE_SECONDS,
            check=True,
        )
        return json.decode(answer.stdout, type=Plan).hold
    except (subprocess.SubprocessError, ValueError):
        # It may have taken the prompt before it failed, and must not deliver it a second time.
        _tell(command, "failed", structs.replace(call, error="no answer to a wake, so the prompt went on"))
        return False


def main(event: str, parent_pid: str, *command: str) -> None:
    hook = json.decode(sys.stdin.buffer.read(), type=HookInput)
    pid = _pane_pid(int(parent_pid))
    call = Call(PROTOCOL, "codex", hook.session_id, hook.transcript_path or "", pid, ("hold_at_wake",))
    if event == "hello":
        if not hook.agent_id:
            _tell(command, "hello", call)
    elif can_be_held(hook) and _is_taken(command, structs.replace(call, prompt=hook.prompt)):
        print(json.encode({"decision": "block", "reason": HELD_NOTICE}).decode())


if __name__ == "__main__":
    main(*sys.argv[1:])

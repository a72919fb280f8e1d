"""Synthetic Claude Code transcripts: `projects/`, and a `truth.json` that says where words were planted."""

import json
import random
import shutil
import sysconfig
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

_SESSIONS = 100
_PLANTED_SESSIONS = 5  # for each word
_IN_REPLY, _IN_TOOL_RESULT = "quokkaflux", "wombatrace"
_WEEK_SECONDS = 7 * 86400

Row = dict[str, Any]


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.transcripts = sorted(folder.glob("projects/*/*.jsonl"))
        self.planted: dict[str, list[str]] = json.loads((folder / "truth.json").read_text())["needles"]
        self.size_bytes = sum(path.stat().st_size for path in self.transcripts)

    def install(self, projects: Path, scale: int = 1) -> None:
        """Copy it `scale` times. Later copies get new session and record ids, so as not to be forks."""
        for path in self.transcripts:
            folder = projects / path.parent.name
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, folder)
            for copy in range(1, scale):
                session_id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{path.stem} {copy}"))
                text = path.read_bytes().replace(path.stem.encode(), session_id.encode())
                target = folder / f"{session_id}.jsonl"
                target.write_bytes(text.replace(b'uid":"', b'uid":"%d-' % copy))
                shutil.copystat(path, target)


def generate(folder: Path, size_bytes: float, seed: int = 1) -> None:
    """The text is Python's own library, so one Python build always gives the same words."""
    dice = random.Random(seed)
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    code = [line for module in modules for line in module.read_text("utf-8").splitlines()]
    prose = [line.partition("# ")[2] for line in code if line.lstrip().startswith("# ") and len(line) > 50]
    shares = [dice.lognormvariate(0, 1) for _ in range(_SESSIONS)]
    to_plant = [_IN_REPLY, _IN_TOOL_RESULT] * _PLANTED_SESSIONS
    planted: dict[str, list[str]] = {}
    for index, share in enumerate(shares):
        session = _Session(dice, code, prose, f"/home/dev/project{index % 10}")
        word = to_plant.pop() if to_plant else ""
        if word:
            planted.setdefault(word, []).append(session.id)
        path = folder / "projects" / session.cwd.replace("/", "-") / f"{session.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            for fraction, planting in ((0.5, word), (1, "")):
                while file.tell() < fraction * size_bytes * share / sum(shares):
                    file.writelines(session.turn())
                if planting:
                    file.writelines(session.turn(planting))
    (folder / "truth.json").write_text(json.dumps({"needles": planted}))


class _Session:
    def __init__(self, dice: random.Random, code: list[str], prose: list[str], cwd: str) -> None:
        self._dice, self._code, self._prose, self.cwd = dice, code, prose, cwd
        self.id = self._new_id()
        self._parent: str | None = None
        self._time = time.time() - _WEEK_SECONDS * dice.uniform(1, 2)  # recent, so that no tool expires it

    def turn(self, planting: str = "") -> Iterator[str]:
        yield self._row("user", {"content": self._passage(self._prose, 3)})
        for step in reversed(range(self._dice.randint(1, 16))):
            call_id, command = f"toolu_{self._new_id()}", f"cat part{self._dice.randrange(1000)}.py"
            output = self._passage(self._code, 50)
            if planting == _IN_TOOL_RESULT and not step:
                output += f"\nno such target: {planting}"
            call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
            yield from self._reply("tool_use", {"type": "text", "text": self._passage(self._prose, 2)}, call)
            result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
            yield self._row("user", {"content": [result]}, toolUseResult={"stdout": output, "stderr": ""})
        text = self._passage(self._prose, 10) + f" Next comes {planting}." * (planting == _IN_REPLY)
        yield from self._reply("end_turn", {"type": "text", "text": text})

    def _reply(self, stop_reason: str, *blocks: Row) -> Iterator[str]:
        """Claude Code writes a row for each block, and repeats the request's usage in each."""
        usage = {"input_tokens": 3, "cache_read_input_tokens": 90_000, "output_tokens": 150}
        message = {"id": f"msg_{self._new_id()}", "model": "claude-opus-4-6", "stop_reason": stop_reason}
        for block in blocks:
            yield self._row("assistant", {**message, "content": [block], "usage": usage})

    def _row(self, role: str, message: Row, **extra: object) -> str:
        self._time += self._dice.uniform(1, 20)
        stamp = datetime.fromtimestamp(self._time, UTC).isoformat(timespec="milliseconds")
        parent, self._parent = self._parent, self._new_id()
        row = {"parentUuid": parent, "isSidechain": False, "type": role, "message": {"role": role, **message}}
        place = {"cwd": self.cwd, "sessionId": self.id, "version": "2.1.240", "entrypoint": "cli"}
        own = {"uuid": self._parent, "timestamp": stamp.replace("+00:00", "Z")}
        return json.dumps(row | extra | own | place, separators=(",", ":")) + "\n"

    def _passage(self, lines: list[str], median_lines: int) -> str:
        count = 1 + min(1000, int(median_lines * self._dice.lognormvariate(0, 1)))
        start = self._dice.randrange(len(lines))
        return "\n".join(lines[start : start + count]).strip() or "pass"

    def _new_id(self) -> str:
        return str(uuid.UUID(bytes=self._dice.randbytes(16), version=4))

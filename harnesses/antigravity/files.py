"""Where Antigravity keeps its conversations, and which of them are subagents."""

import re
from collections.abc import Iterator
from pathlib import Path

from harnesses.files import Environ, Parser, Transcript, TranscriptFiles, home_of

CONVERSATION_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LOG = Path(".system_generated/logs/transcript_full.jsonl")
_OPENING_BYTES = 64 * 1024
# Quotes inside a JSON string are escaped, so no message's text can pass for a step's type.
_OPENING = re.compile(
    r'"type": ?"(?:USER_INPUT|PLANNER_RESPONSE)"'
    rf"|\[Message\] timestamp=\S{{1,40}} sender=({CONVERSATION_ID}) "
)


def transcript_in(brain: Path, conversation_id: str) -> Transcript:
    return Transcript("antigravity", conversation_id, brain / conversation_id / _LOG)


def _brain_of(environ: Environ) -> Path:
    return home_of(environ) / ".gemini/antigravity-cli/brain"


class AntigravityFiles(TranscriptFiles):
    session_variable = "ANTIGRAVITY_CONVERSATION_ID"
    process_names = ("agy",)

    def __init__(self) -> None:
        self._parents: dict[tuple[Path, str], str | None] = {}

    def parser(self) -> Parser:
        from harnesses.antigravity.parser import StepParser

        return StepParser()

    def on_disk(self, environ: Environ) -> Iterator[Transcript]:
        brain = _brain_of(environ)
        for path in sorted(brain.glob(f"*/{_LOG}")):
            conversation_id = path.parents[2].name
            parent = self._parent(brain, conversation_id)
            # A subagent that has outlived its parent's folder would otherwise be counted nowhere.
            if parent is None or not transcript_in(brain, parent).path.exists():
                yield transcript_in(brain, conversation_id)

    def of_caller(self, environ: Environ) -> Transcript | None:
        brain, conversation_id = _brain_of(environ), environ.get(self.session_variable, "")
        if not re.fullmatch(CONVERSATION_ID, conversation_id):
            return None
        lineage = [conversation_id]
        while (parent := self._parent(brain, lineage[-1])) and parent not in lineage:
            lineage.append(parent)
        transcripts = (transcript_in(brain, ancestor) for ancestor in reversed(lineage))
        return next((transcript for transcript in transcripts if transcript.path.exists()), None)

    def side_files(self, transcript: Transcript) -> list[Path]:
        if not transcript.path.match(f"brain/*/{_LOG}"):
            return []
        brain = transcript.path.parents[3]
        children: dict[str | None, list[str]] = {}
        for folder in sorted(brain.glob("*")):
            if folder.name != transcript.session_id:
                children.setdefault(self._parent(brain, folder.name), []).append(folder.name)
        family = [transcript.session_id]
        for member in family:
            family += children.get(member, [])
        return [transcript_in(brain, member).path for member in family[1:]]

    def _parent(self, brain: Path, conversation_id: str) -> str | None:
        """A subagent's file opens with a message from its parent, where any other has a prompt."""
        key = (brain, conversation_id)
        if key not in self._parents:
            try:
                with transcript_in(brain, conversation_id).path.open("rb") as file:
                    opening = _OPENING.search(file.read(_OPENING_BYTES).decode(errors="replace"))
            except OSError:
                return None
            if opening is None:
                return None
            self._parents[key] = opening[1]
        return self._parents[key]


FILES = AntigravityFiles()

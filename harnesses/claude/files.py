"""Where Claude Code keeps its transcripts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from harnesses.files import Environ, Parser, Transcript, TranscriptFiles, home_of

# An id becomes part of a path, and we read it from files and variables that are not ours.
SESSION_ID = re.compile(r"[\w-]{1,128}")


def config_folder(environ: Environ) -> Path:
    custom = environ.get("CLAUDE_CONFIG_DIR")
    return Path(custom) if custom else home_of(environ) / ".claude"


def transcript_at(path: Path) -> Transcript:
    return Transcript("claude", path.stem, path)


def sessions_in(project: Path) -> list[Path]:
    # Old versions kept subagents' files beside the sessions.
    return [path for path in project.glob("*.jsonl") if not path.name.startswith("agent-")]


def modified_at(path: Path) -> float:
    """Zero for a file that is missing: the CLI deletes old transcripts whenever it likes."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0.0


def find_session(config: Path, session_id: str) -> Transcript | None:
    """The session's file in whichever project has it: a session can move, as into a worktree."""
    if not SESSION_ID.fullmatch(session_id):
        return None
    paths = (project / f"{session_id}.jsonl" for project in config.glob("projects/*"))
    newest = max(paths, key=modified_at, default=None)
    return transcript_at(newest) if newest and modified_at(newest) else None


class ClaudeFiles(TranscriptFiles):
    session_variable = "CLAUDE_CODE_SESSION_ID"
    process_names = ("claude", "claude.exe")

    def parser(self) -> Parser:
        from harnesses.claude.parser import ClaudeParser

        return ClaudeParser()

    def on_disk(self, environ: Environ) -> Iterator[Transcript]:
        for project in sorted(config_folder(environ).glob("projects/*")):
            yield from map(transcript_at, sorted(sessions_in(project)))

    def of_caller(self, environ: Environ) -> Transcript | None:
        return find_session(config_folder(environ), environ.get(self.session_variable, ""))

    def side_files(self, transcript: Transcript) -> list[Path]:
        # Unlike rglob, os.walk carries on when a folder vanishes under it.
        tree = os.walk(transcript.path.with_suffix("") / "subagents")
        paths = (Path(folder, name) for folder, _, names in tree for name in names)
        return sorted(path for path in paths if path.name.endswith((".jsonl", ".jsonl.record")))

    def predecessor(self, transcript: Transcript) -> Transcript | None:
        from harnesses.claude.lineage import cleared_from, forked_from

        path = forked_from(transcript.path) or cleared_from(transcript.path)
        return transcript_at(path) if path else None

    def memory_file(self, transcript: Transcript) -> Path | None:
        return transcript.path.parent / "memory" / "MEMORY.md"


FILES = ClaudeFiles()

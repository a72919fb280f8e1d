"""Where Pi keeps its settings and sessions."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import msgspec

from harnesses.files import Environ, Parser, Transcript, TranscriptFiles, home_of
from harnesses.pi.lineage import cleared_from

_MAX_SMALL_FILE_BYTES = 1024 * 1024


class Settings(msgspec.Struct, rename="camel"):
    session_dir: str | None = None
    editor_padding_x: int | None = None


class Header(msgspec.Struct, rename="camel", frozen=True):
    """A session file's first line."""

    type: str
    id: str
    cwd: str = ""
    timestamp: datetime | None = None
    parent_session: str | None = None
    branched_from: str | None = None  # the older name of `parent_session`

    @property
    def parent(self) -> Path | None:
        parent = self.parent_session or self.branched_from
        return Path(parent) if parent else None


def read_header(path: Path) -> Header | None:
    try:
        with path.open("rb") as file:
            header = msgspec.json.decode(file.readline(_MAX_SMALL_FILE_BYTES), type=Header)
    except (OSError, ValueError, RecursionError):
        return None
    return header if header.type == "session" else None


def resolve(path: str, environ: Environ, cwd: Path) -> Path:
    """A path as Pi reads it: `~` is the agent's home, which need not be ours."""
    return home_of(environ) / path[2:] if path == "~" or path.startswith("~/") else cwd / path


def read_settings(environ: Environ, cwd: Path) -> Settings:
    """The project's settings over the user's."""
    user, project = (_settings_in(folder) for folder in (agent_folder(environ, cwd), cwd / ".pi"))
    padding = user.editor_padding_x if project.editor_padding_x is None else project.editor_padding_x
    return Settings(project.session_dir or user.session_dir, padding)


def session_folder(environ: Environ, cwd: Path) -> Path:
    """The folder of the sessions started in `cwd`. A custom one holds other projects' sessions too."""
    if custom := environ.get("PI_CODING_AGENT_SESSION_DIR") or read_settings(environ, cwd).session_dir:
        return resolve(custom, environ, cwd)
    name = str(cwd).removeprefix("/").translate(str.maketrans("/\\:", "---"))
    return agent_folder(environ, cwd) / "sessions" / f"--{name}--"


def agent_folder(environ: Environ, cwd: Path) -> Path:
    return resolve(environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent", environ, cwd)


def _settings_in(folder: Path) -> Settings:
    try:
        with (folder / "settings.json").open("rb") as file:
            return msgspec.json.decode(file.read(_MAX_SMALL_FILE_BYTES), type=Settings)
    except (OSError, ValueError, RecursionError):
        return Settings()  # Pi too goes on with its defaults


def _transcript(path: Path) -> Transcript | None:
    header = read_header(path)
    return Transcript("pi", header.id, path) if header else None


class PiFiles(TranscriptFiles):
    session_variable = "PI_SESSION_FILE"
    process_names = ("pi",)

    def parser(self) -> Parser:
        from harnesses.pi.parser import PiParser

        return PiParser()

    def on_disk(self, environ: Environ) -> Iterator[Transcript]:
        cwd = Path(environ.get("PWD") or ".").absolute()
        paths = {
            *(agent_folder(environ, cwd) / "sessions").glob("*/*.jsonl"),
            *session_folder(environ, cwd).glob("*.jsonl"),
        }
        return filter(None, map(_transcript, sorted(paths)))

    def of_caller(self, environ: Environ) -> Transcript | None:
        if not (file := environ.get(self.session_variable)):
            return None
        session_id = environ.get("PI_SESSION_ID")
        return Transcript("pi", session_id, Path(file)) if session_id else _transcript(Path(file))

    def predecessor(self, transcript: Transcript) -> Transcript | None:
        header = read_header(transcript.path)
        if not header:
            return None
        if not header.parent:
            earlier = cleared_from(transcript.path, header.id)
            return _transcript(earlier) if earlier else None
        # The header holds an absolute path, which is stale once the folder has been moved.
        parent = _transcript(header.parent) or _transcript(transcript.path.parent / header.parent.name)
        return parent if parent and parent.session_id != header.id else None

    def forked_at(self, transcript: Transcript) -> float | None:
        header = read_header(transcript.path)
        return header.timestamp.timestamp() if header and header.parent and header.timestamp else None


FILES = PiFiles()

"""The on-disk half of the adapter contract: where transcripts are, and how a line is parsed."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from harnesses.events import Record

Environ = Mapping[str, str]


class Transcript(Struct, frozen=True):
    """One session's main file, which a fresh session may not have written yet."""

    harness: str
    session_id: str
    path: Path


class Parser(Struct):
    """Parses the lines of one file, in order. Its state is plain fields, so it can be saved with a cursor."""

    def parse(self, line: bytes) -> Record | None:
        """None for a line that says nothing to us. Raises ValueError for one that cannot be read."""
        raise NotImplementedError


class TranscriptFiles(ABC):
    session_variable: str  # names the session to its shell tool
    process_names: tuple[str, ...]

    @abstractmethod
    def parser(self) -> Parser:
        """A new parser, for a main file or a side file."""

    @abstractmethod
    def on_disk(self, environ: Environ) -> Iterator[Transcript]:
        """Every session under the folders that `environ` selects, without their side files."""

    @abstractmethod
    def of_caller(self, environ: Environ) -> Transcript | None:
        """The session whose shell tool was given `environ`. Works with no sockets and no writes."""

    def side_files(self, transcript: Transcript) -> list[Path]:
        """Files of work done for this session outside its context: subagents, compaction calls."""
        return []

    def predecessor(self, transcript: Transcript) -> Transcript | None:
        """The session that this one was forked or cleared from, where the files alone prove it."""
        return None

    def forked_at(self, transcript: Transcript) -> float | None:
        """For a fork, the time after which its predecessor's words are no longer its own."""
        return None

    def memory_file(self, transcript: Transcript) -> Path | None:
        """Where the harness would keep a MEMORY.md of its own for this session."""
        return None


def home_of(environ: Environ) -> Path:
    return Path(environ["HOME"]) if environ.get("HOME") else Path.home()

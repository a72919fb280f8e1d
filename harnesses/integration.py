"""The optional part of an adapter: a small program inside the CLI, and the edits that install it.

An integration holds no policy. It talks to the supervisor through files in `Site.folder`, named after
the session, and by running `Site.command` with an event's name as one more argument:

orders/ID.json    {"wake_after": SECONDS}. Only the agents of armed teams have one.
requests/ID.json  A `Plan` to apply as soon as the agent is idle. Whoever deletes the file owns it.

hello   When a session starts. Nothing waits for it.
wake    Before a prompt goes to an idle agent, if its order's time has come. Prints a `Plan`, or {}.
failed  A plan was not applied.

Each event gets a `Call` as JSON on standard input. Anything else that comes back means: do nothing.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from harnesses.files import Environ

PROTOCOL = 1

Ability = Literal[
    "replace",  # applies a request: the history gives way to the plan's, with no key and no model call
    "replace_at_wake",  # does the same before a typed prompt goes on
    "hold_at_wake",  # can only stop a typed prompt, for the supervisor to deliver after a clear
]


class Call(Struct, frozen=True):
    protocol: int
    harness: str
    session_id: str
    transcript_path: str = ""
    pid: int | None = None  # of the process in the pane, if that is where the integration runs
    abilities: tuple[str, ...] = ()  # with "hello" and "wake"
    prompt: str = ""  # with "wake", for "hold_at_wake"
    reset_id: int = 0  # with "failed"
    error: str = ""


class Plan(Struct, frozen=True, omit_defaults=True):
    reset_id: int = 0
    context: str = ""  # all that the model is to see of the past, as one user message
    hold: bool = False  # the supervisor has the prompt: stop it


class Site(Struct, frozen=True):
    """Where an integration is being installed."""

    environ: Environ
    command: tuple[str, ...]
    folder: Path  # ours: an integration may keep files of its own under `folder / harness`


class Edit(Struct, frozen=True):
    """A change to one file. None stands for no file. Either function raises ValueError with a plain
    sentence for a file that it cannot edit, and changes nothing when it is applied twice."""

    path: Path
    purpose: str
    add: Callable[[str | None], str]
    remove: Callable[[str], str | None]  # takes out ours alone, from a file that has since been edited


class Integration(ABC):
    gain: str  # what it adds, to follow "setup adds"
    activation: str  # how an agent that is already running picks it up

    @abstractmethod
    def config_folder(self, environ: Environ) -> Path: ...

    @abstractmethod
    def edits(self, site: Site) -> list[Edit]: ...

    @abstractmethod
    def instructions_file(self, environ: Environ) -> Path:
        """The file that every session of this harness reads, such as CLAUDE.md."""


def own_file(path: Path, purpose: str, text: str) -> Edit:
    """A file that is ours entirely."""
    return Edit(path, purpose, lambda _: text, lambda _: None)

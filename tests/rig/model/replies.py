"""What a test can make the model answer.

A step of a script is a string, a `Reply`, a `Failure`, a `Held`, or a function from the request to a step.
"""

import threading
from dataclasses import dataclass, field

from tests.rig.model.request import as_text, count_tokens
from tests.rig.waiting import wait_for


@dataclass(frozen=True)
class Call:
    """A tool call. With no name it goes to the CLI's own shell tool, and `arguments` has the `command`."""

    name: str | None
    arguments: dict


@dataclass(frozen=True)
class Reply:
    text: str = ""
    thinking: str = ""
    calls: tuple = ()

    @property
    def tokens(self):
        return count_tokens(self.text + self.thinking + "".join(as_text(c.arguments) for c in self.calls))


@dataclass(frozen=True)
class Failure:
    """An HTTP error. With no `status`, it is one that this CLI does not retry."""

    message: str = "The stand-in refused this request"
    status: int | None = None
    error_type: str = "invalid_request_error"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class UsageLimit(Failure):
    """The account's limit, in the provider's own form."""

    message: str = "You have reached your usage limit: quota exceeded"
    status: int | None = 429
    error_type: str = "rate_limit_error"
    resets_in_seconds: int = 7200


class Held:
    """A step that is not answered until `release()`, which keeps the agent busy."""

    def __init__(self, step="Done."):
        self.step = step
        self.request = None
        self.released = threading.Event()

    def wait_until_asked(self):
        return wait_for(lambda: self.request, "a request to reach the held reply")

    def release(self):
        self.released.set()


def shell(command, *, text="", thinking="", **arguments):
    """Run `command` with the CLI's own shell tool. Further `arguments` go to that tool as they are."""
    return Reply(text, thinking, (Call(None, {"command": command, **arguments}),))


def tool(name, /, **arguments):
    """Call one of the CLI's tools by its own name."""
    return Reply(calls=(Call(name, arguments),))

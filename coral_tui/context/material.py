"""What the blocks are made from. Its text is raw: a block makes safe whatever it shows."""

from typing import Literal

from msgspec import Struct

RECENT_SECONDS = 2 * 3600
USER, SELF, NOTE = "The user", "You", "Your note"
USER_ON_BOARD = "On the board, the user"

# Found by a search, mentioned in a message, named by a command, or opened by a file tool.
Contact = Literal["found", "mentioned", "named", "read", "written"]


class Message(Struct, frozen=True):
    time: float
    speaker: str
    text: str


class Action(Struct):
    time: float
    tool: str
    target: str
    writes: bool = False
    failed: bool = False


class Touch(Struct):
    """All the contact with one file."""

    path: str
    time: float = 0.0  # of the last call that named it
    contact: Contact = "found"  # the closest
    weight: float = 0.0  # grows with each contact, the later the more
    opened_at: float = 0.0  # when a call last read or wrote it with success
    anchor: str = ""  # a line of its last edit


class Excerpt(Struct, frozen=True):
    path: str
    text: str
    first_line: int = 1
    is_whole: bool = True


class Material(Struct, frozen=True):
    now: float
    cwd: str = ""
    name: str = ""
    rules: str = ""
    memory: Excerpt | None = None
    request: Message | None = None
    messages: list[Message] = []  # oldest first
    actions: list[Action] = []  # oldest first
    excerpts: list[Excerpt] = []  # of recent files, the most important first
    files: list[Touch] = []  # the most important first
    task: str = ""
    on_board: bool = False

    def short(self, path: str) -> str:
        return path.removeprefix(f"{self.cwd}/") if self.cwd else path

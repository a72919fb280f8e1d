"""Reaching the people attached to a server. Nothing here is input to a pane."""

import os

from msgspec import Struct, convert

from coral_tui.tmux.server import TmuxError, TmuxServer
from coral_tui.wording import one_line

_MESSAGE_MILLISECONDS = 4000  # tmux stops drawing the client's panes for this long, or until a key


class Client(Struct, frozen=True, array_like=True):
    """Each field is the tmux format variable of the same name."""

    pane_id: str
    client_activity: int
    client_control_mode: bool
    client_name: str
    client_tty: str


def list_clients(server: TmuxServer) -> list[Client]:
    row = "\t".join(f"#{{{field}}}" for field in Client.__struct_fields__)
    lines = server.run("list-clients", "-F", row).splitlines()
    return [convert(line.split("\t"), Client, strict=False) for line in lines]


def as_format(text: str) -> str:
    """`text` on one line, in which tmux finds no variable, command or style."""
    return one_line(text).replace("#", "##")


def show_message(server: TmuxServer, client: Client, text: str) -> None:
    # A message also goes through strftime. The space keeps a last ";" from ending the command.
    message = as_format(text).replace("%", "%%") + " "
    display = ("display-message", "-d", str(_MESSAGE_MILLISECONDS))
    try:
        server.run(*display, "-c", client.client_name, "--", message)
    except TmuxError as error:
        if "usage:" not in str(error):
            raise
        # tmux 3.2 takes no value after -c, so it can reach only the client that was used last.
        server.run(*display, "--", message)


def ring_bell(client: Client) -> None:
    """Write to the client's own terminal, since tmux has no command that rings it."""
    if client.client_control_mode or not client.client_tty:
        return  # A program reads this one, and a stray byte would break its protocol.
    terminal = os.open(client.client_tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        os.write(terminal, b"\a")
    finally:
        os.close(terminal)

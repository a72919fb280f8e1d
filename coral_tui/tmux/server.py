"""The gateway to one tmux server. Every call has a deadline, and every failure has a name."""

import subprocess

from coral_tui.errors import CoralError

_DEADLINE_SECONDS = 5
_GONE = ("no server running", "error connecting to", "server exited", "lost server", "no current")


class TmuxError(CoralError):
    pass


class TmuxMissingError(TmuxError):
    pass


class NoServerError(TmuxError):
    pass


class TmuxStalledError(TmuxError):
    pass


class NoPaneError(TmuxError):
    pass


class TmuxServer:
    """The server at `socket`; with none, tmux picks `$TMUX`'s or its default."""

    def __init__(self, socket: str | None = None) -> None:
        self.socket = socket

    def command(self, *arguments: str) -> list[str]:
        # Without -u, tmux replaces non-ASCII output in a locale that is not UTF-8.
        return ["tmux", "-u", *(("-S", self.socket) if self.socket else ()), *arguments]

    def run(self, *arguments: str, stdin: bytes = b"") -> str:
        """Run a command, or several with ";" arguments between them, and return what they print."""
        try:
            result = subprocess.run(
                self.command(*arguments), input=stdin, capture_output=True, timeout=_DEADLINE_SECONDS
            )
        except FileNotFoundError:
            raise TmuxMissingError("tmux is not installed: coral-tui needs tmux 3.2 or newer") from None
        except subprocess.TimeoutExpired:
            raise TmuxStalledError(f"tmux did not answer within {_DEADLINE_SECONDS} seconds") from None
        except OSError as error:
            raise TmuxError(f"cannot run tmux: {error.strerror}") from None
        if result.returncode:
            raise self._explain(result.stderr.decode(errors="replace").strip())
        return result.stdout.decode(errors="replace")

    def _explain(self, complaint: str) -> TmuxError:
        if complaint.startswith(_GONE) and "Permission denied" not in complaint:
            where = f" on {self.socket}" if self.socket else ""
            return NoServerError(f"no tmux server is running{where}: start your agents in tmux")
        if complaint.startswith("can't find pane"):
            return NoPaneError("the pane has closed")
        return TmuxError(f"tmux failed: {complaint}")

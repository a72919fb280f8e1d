"""Runs a command so that it ends with an exit code and at most one sentence, never a traceback."""

import io
import os
import sys
from collections.abc import Callable

from coral_tui.errors import CoralError
from coral_tui.wording import one_line

_INTERRUPTED = 130


def run(program: str, command: Callable[[], int | None]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = command() or 0
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (CoralError, OSError) as error:
        print(f"{program}: {one_line(str(error))}", file=sys.stderr)
        return error.exit_code if isinstance(error, CoralError) else 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code

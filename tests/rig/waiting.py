"""Wait on a condition, never on the clock."""

import time

POLL_SECONDS = 0.05


def wait_for(condition, what="", *, timeout=30, detail=None):
    """Return the first true value of `condition()`. On a timeout, `detail()` is added to the error."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            message = f"Waited {timeout} s for {what or getattr(condition, '__qualname__', condition)}"
            raise TimeoutError(f"{message}\n{detail()}" if detail else message)
        time.sleep(POLL_SECONDS)
    return value

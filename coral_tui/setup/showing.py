"""A planned change in words: a line for a file of ours, and a diff for one of the user's."""

from difflib import unified_diff
from itertools import islice

from coral_tui.redact import redact
from coral_tui.setup.planning import Change
from coral_tui.wording import one_line, printable

_CONTEXT_LINES = 2


def describe(change: Change) -> str:
    verb = "create" if change.before is None else "delete" if change.after is None else "change"
    heading = one_line(f"{verb} {change.path}" + (f": {change.purpose}" if change.purpose else ""))
    if change.is_ours:
        return f"  {heading}"
    before, after = (printable(redact(text or "")).splitlines() for text in (change.before, change.after))
    diff = islice(unified_diff(before, after, n=_CONTEXT_LINES, lineterm=""), 2, None)  # past the file names
    return "\n".join([f"  {heading}", *(f"    {line}" for line in diff)])

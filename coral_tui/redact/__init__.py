"""Keeps secrets out of whatever is stored, shown or put in a prompt."""

from coral_tui.redact.files import is_sensitive_path, names_sensitive_file, redact_file_lines
from coral_tui.redact.screen import redact_screen
from coral_tui.redact.text import MARK, redact

__all__ = [
    "MARK",
    "is_sensitive_path",
    "names_sensitive_file",
    "redact",
    "redact_file_lines",
    "redact_screen",
]

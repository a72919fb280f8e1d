"""`coral-tui forget SESSION`: erase a session from history, for good."""

import os
import sys
from argparse import Namespace

from coral_tui.errors import UsageError
from coral_tui.history.indexer import Indexer
from coral_tui.history.reading import Reader, consult
from coral_tui.history.sources import named_session
from coral_tui.paths import data_folder, settings_file
from coral_tui.store.forgotten import mark_forgotten
from coral_tui.store.state import open_state
from coral_tui.wording import one_line
from harnesses.files import Transcript

_LEAST_ID_CHARACTERS = 8


def run(arguments: Namespace) -> None:
    folder, name = data_folder(), arguments.session

    def find(reader: Reader) -> Transcript:
        return named_session(name, [], os.environ, open_state(folder), reader.archive)[0].transcript

    session = consult(folder, settings_file(), lambda _: None, find)
    if "/" in name or len(name) < min(_LEAST_ID_CHARACTERS, len(session.session_id)):
        raise UsageError(
            f"this cannot be undone: give the session's id, or its first {_LEAST_ID_CHARACTERS} characters"
        )
    mark_forgotten(folder, session.session_id)
    Indexer(folder, settings_file(), _warn).erase_forgotten()
    print(one_line(f"Forgot session {session.session_id}."))
    if session.path.exists():
        print(one_line(f"The harness's own transcript is untouched: {session.path}"))


def _warn(message: str) -> None:
    print(f"coral-tui: {one_line(message)}", file=sys.stderr)

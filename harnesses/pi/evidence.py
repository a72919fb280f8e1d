"""What one pane shows of its session, and the sessions that fit it."""

import re
import time
from collections.abc import Callable, Iterable

from harnesses.contract import Look, Sighting
from harnesses.conversation import Conversation
from harnesses.matching import best_matches, letters, shows_latest
from harnesses.pi.files import resolve, session_folder
from harnesses.pi.footer import find_footer
from harnesses.pi.layout import find_layout
from harnesses.pi.sessions import Folders, Session

# A file may be this far ahead of a captured screen.
_LAG_SECONDS = 5
# The footer rounds a window of 1,048,576 tokens to 1.0M.
_SIZE_TOLERANCE = 0.06
_CLEARED = re.compile(r" ?✓ New session")
_COPIED = re.compile(r" ?(?:Cloned|Forked) to new session")


class Pane:
    def __init__(self, sighting: Sighting, folders: Folders, look: Look) -> None:
        self._look, self._process, self._title = look, sighting.process, sighting.screen.title
        self.previous = sighting.previous
        lines, layout = sighting.screen.lines, find_layout(sighting.screen)
        self.footer = layout.footer if layout else find_footer(lines)
        chat = lines[: layout.top] if layout else lines
        cleared_at = max((row + 1 for row, line in enumerate(chat) if _CLEARED.match(line)), default=0)
        self.was_cleared = cleared_at > 0
        self._was_copied = any(map(_COPIED.match, chat))
        self._chat = [letters("".join(chat[cleared_at:]))]
        self.sessions = self._list(folders)
        bound = self.previous.transcript if self.previous else None
        self.bound = next((session for session in self.sessions if session.transcript == bound), None)

    @property
    def shows_totals(self) -> bool:
        return bool(self.footer and self.footer.totals)

    def is_recent(self, session: Session) -> bool:
        """Whether it was written since this Pi started. That proves nothing: a resumed file need not be."""
        return session.written_at >= self._process.started_at

    def candidates(self) -> set[Session]:
        """The sessions that fit the screen best. Whole files are read only where their ends fit."""
        if self.footer and self.footer.nothing_billed:
            # No reply yet: only the first prompt can show which file is this pane's, if any is.
            found = self._with_totals(filter(self._ends_on_screen, filter(self.is_recent, self.sessions)))
        elif self.shows_totals:
            found = self._with_totals([self.bound] if self.bound else [])
            pool = [session for session in self.sessions if not found or self.is_recent(session)]
            found |= self._with_totals(filter(self._ends_on_screen, pool))
            found = found or self._with_totals(filter(self._may_have_size, pool))
            # A clone starts with its parent's totals.
            paths = {session.transcript.path for session in found}
            found |= self._with_totals(session for session in pool if session.header.parent in paths)
        else:
            found = set(filter(self._ends_on_screen, self.sessions))
            if self.bound and best_matches(self._chat, {0: self._look(self.bound.transcript)}):
                found.add(self.bound)
        return self._narrow(found)

    def _list(self, folders: Folders) -> list[Session]:
        environ, cwd = self._process.environ, self._process.cwd
        # Resuming another project's session changes the footer's folder but not the process's.
        shown = self.footer.folder if self.footer else None
        places = {cwd, resolve(shown, environ, cwd)} if shown else {cwd}
        names = set(map(str, places))
        return [
            session
            for folder in {session_folder(environ, place) for place in places}
            for session in folders.sessions_in(folder)
            if session.header.cwd in names
        ]

    def _ends_on_screen(self, session: Session) -> bool:
        return self._tail_fits(session) and shows_latest(self._chat, session.tail)

    def _tail_fits(self, session: Session) -> bool:
        return not session.tail_is_whole or self._has_totals(session.tail)

    def _may_have_size(self, session: Session) -> bool:
        if session.tail_is_whole or self.is_recent(session):
            return self._tail_fits(session)
        if not self.footer or not self.footer.window_tokens:
            return bool(best_matches(self._chat, {0: session.tail}))
        tokens, percent = session.tail.context_tokens, self.footer.context_percent
        if tokens is None or percent is None:
            return tokens is None and percent is None
        return abs(100 * tokens / self.footer.window_tokens - percent) <= 0.1 + _SIZE_TOLERANCE * percent

    def _with_totals(self, sessions: Iterable[Session]) -> set[Session]:
        return {session for session in sessions if self._has_totals(self._look(session.transcript))}

    def _has_totals(self, conversation: Conversation) -> bool:
        if not self.footer:
            return True
        totals = conversation.totals
        for request in reversed(conversation.requests.values()):
            if self.footer.shows(totals) or abs(time.time() - request.time) > _LAG_SECONDS:
                break
            totals -= request.billed.usage
        return self.footer.shows(totals)

    def _narrow(self, found: set[Session]) -> set[Session]:
        if len(found) < 2:
            return found
        said = {session: self._look(session.transcript) for session in found}
        found = prefer(found, lambda session: self._shows_name(said[session].facts.name))
        found = best_matches(self._chat, {session: said[session] for session in found}) or found
        if self._was_copied:
            parents = {session.header.parent for session in found}
            found = prefer(found, lambda session: session.transcript.path not in parents)
        return found

    def _shows_name(self, name: str | None) -> bool:
        place = self.footer.place if self.footer else ""
        if name:
            return place.endswith(f" • {name}") or self._title.startswith(f"π - {name} - ")
        return " • " not in place and self._title.count(" - ") <= 1 + self._process.cwd.name.count(" - ")


def prefer(sessions: set[Session], test: Callable[[Session], bool]) -> set[Session]:
    """Those that pass `test`, or all of them if none does."""
    return set(filter(test, sessions)) or sessions

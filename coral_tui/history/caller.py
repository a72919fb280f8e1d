"""Works out which agent ran us. `TMUX_PANE` is never used: under Codex it can be another pane's."""

from coral_tui.errors import UsageError
from coral_tui.history.echoes import runs_history
from coral_tui.history.sources import Source
from coral_tui.store.database import Database, StoreError
from coral_tui.store.sessions import sessions_of_agent
from harnesses import NAMES, transcript_files
from harnesses import events as ev
from harnesses.files import Environ, Transcript

_ACTIVE_SECONDS = 120


class UnknownCallerError(UsageError):
    pass


def find_caller(environ: Environ, state: Database, now: float) -> Transcript:
    """Variables are inherited, so an agent started by another agent carries those of both."""
    claims = [session for name in NAMES if (session := transcript_files(name).of_caller(environ))]
    if len(claims) == 1 and _is_active(claims[0], now):
        return claims[0]
    if caller := _nearest_ancestor(claims, state):
        return caller
    if not claims:
        raise UnknownCallerError("no agent's session was found for this shell: name one with --session ID")
    if caller := claims[0] if len(claims) == 1 else _waiting_for_us(claims):
        return caller
    sessions = " or ".join(f"{claim.session_id} ({claim.harness})" for claim in claims)
    raise UnknownCallerError(f"this shell could belong to {sessions}: choose with --session ID")


def _is_active(session: Transcript, now: float) -> bool:
    try:
        return now - session.path.stat().st_mtime < _ACTIVE_SECONDS
    except OSError:
        return False


def _nearest_ancestor(claims: list[Transcript], state: Database) -> Transcript | None:
    """The session of the first process above us that set a claim's variables, or that is a known agent."""
    import psutil

    try:
        for process in psutil.Process().parents():
            inherited = process.as_dict(["environ"])["environ"]
            if inherited is not None:
                set_here = [c for c in claims if transcript_files(c.harness).of_caller(inherited) != c]
                if set_here:
                    return set_here[0] if len(set_here) == 1 else None
            if sessions := sessions_of_agent(state, f"{process.pid}@{process.create_time():.0f}"):
                return sessions[-1]
    except (psutil.Error, OSError, StoreError):
        pass  # a sandbox may hide the processes above it; the transcripts can still decide
    return None


def _waiting_for_us(claims: list[Transcript]) -> Transcript | None:
    """The session with an unanswered call of this command, or else with the newest unanswered call."""
    waiting = [
        ((runs_history(call.command), time), claim) for claim in claims for time, call in _open_calls(claim)
    ]
    return max(waiting, key=lambda pair: pair[0])[1] if waiting else None


def _open_calls(session: Transcript) -> list[tuple[float, ev.ToolCalled]]:
    calls: dict[str, tuple[float, ev.ToolCalled]] = {}
    for record in Source(session, "current").records(warn=lambda _: None):
        for event in record.events:
            if isinstance(event, ev.ToolCalled):
                calls[event.call_id] = record.time, event
            elif isinstance(event, ev.ToolReturned):
                calls.pop(event.call_id, None)
            elif isinstance(event, ev.TurnEnded):
                calls.clear()
    return list(calls.values())

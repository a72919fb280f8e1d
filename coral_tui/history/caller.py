"""Works out which agent ran us. `TMUX_PANE` is never used: under Codex it can be another pane's."""

from coral_tui.errors import UsageError
from coral_tui.history.ancestors import Ancestor, ancestors
from coral_tui.history.echoes import runs_history
from coral_tui.history.sources import Source
from coral_tui.store.database import Database, StoreError
from coral_tui.store.sessions import sessions_of_agent
from harnesses import NAMES, transcript_files
from harnesses import events as ev
from harnesses.files import Environ, Transcript

# Whatever runs under one of these was typed by a person, whoever started it.
_TERMINALS = ("tmux", "screen", "zellij", "sshd")
_ADOPTERS = ("systemd", "init", "launchd")


class UnknownCallerError(UsageError):
    pass


def find_caller(environ: Environ, state: Database) -> Transcript:
    """Variables are inherited, so they count only if the process that set them is the nearest agent."""
    named = [name for name in NAMES if environ.get(transcript_files(name).session_variable)]
    other_agents = {p for name in NAMES if name not in named for p in transcript_files(name).process_names}
    for depth, process in enumerate(ancestors()):
        if process.name in _ADOPTERS and depth:  # whoever set them has left us behind
            raise _no_session()
        if set_here := [name for name in named if _lacks_variable(process, name, environ)]:
            return _one_of(set_here, environ)
        is_other_agent = process.name in other_agents
        if (is_other_agent or not named) and (session := _supervised_session(process, state)):
            return session
        if is_other_agent or process.name.lower().startswith(_TERMINALS):
            raise _no_session()
    return _one_of(named, environ)  # a sandbox hides the processes above it


def _no_session() -> UnknownCallerError:
    return UnknownCallerError("no agent's session was found for this shell: name one with --session ID")


def _lacks_variable(process: Ancestor, harness: str, environ: Environ) -> bool:
    variable = transcript_files(harness).session_variable
    return process.environ is not None and process.environ.get(variable) != environ[variable]


def _supervised_session(process: Ancestor, state: Database) -> Transcript | None:
    import psutil

    try:
        sessions = sessions_of_agent(state, f"{process.pid}@{psutil.Process(process.pid).create_time():.0f}")
    except (psutil.Error, OSError, StoreError):
        return None
    return sessions[-1] if sessions else None


def _one_of(harnesses: list[str], environ: Environ) -> Transcript:
    claims = [session for name in harnesses if (session := transcript_files(name).of_caller(environ))]
    if len(claims) == len(harnesses) == 1:
        return claims[0]
    # An inner agent may keep no transcript, and then the outer one must not stand in for it.
    if caller := _waiting_for_us(claims, any_call=len(claims) == len(harnesses)):
        return caller
    if len(claims) < 2:
        raise _no_session()
    sessions = " or ".join(f"{claim.session_id} ({claim.harness})" for claim in claims)
    raise UnknownCallerError(f"this shell could belong to {sessions}: choose with --session ID")


def _waiting_for_us(claims: list[Transcript], any_call: bool) -> Transcript | None:
    """The session with an unanswered call of this command, or else with the newest unanswered call."""
    waiting = [
        ((runs_history(call.command), time), claim)
        for claim in claims
        for time, call in _open_calls(claim)
        if any_call or runs_history(call.command)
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

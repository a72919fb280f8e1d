"""`coral-tui status`."""

import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence

from msgspec import structs

from coral_tui import paths
from coral_tui.cli.looking import look_once
from coral_tui.cli.output import print_json, print_table
from coral_tui.errors import CoralError, UsageError
from coral_tui.store.locks import server_lock
from coral_tui.supervisor.fleet import AgentView
from coral_tui.tmux.messages import as_format
from coral_tui.tmux.server import NoServerError, TmuxMissingError
from coral_tui.wording import dollars, duration, one_line, printable, tokens

_FOR_THE_TUI = ("screen_ansi", "last_reply", "timeline", "reset_times", "state_since")
_LINE_NAMES = 2
_LINE_NAME_CHARACTERS = 16


def run(arguments: Namespace) -> None:
    if arguments.line:
        if arguments.json:
            raise UsageError("give --line or --json, not both")
        _print_line(arguments.socket)
        return
    survey, findings = look_once(arguments.socket)
    agents, now = [finding.view for finding in findings], time.time()
    if arguments.json:
        print_json({"agents": [_as_json(agent, now) for agent in agents]})
    elif agents:
        header = ("AGENT", "PANE", "TEAM", "HARNESS", "STATE", "CONTEXT", "CACHE", "COST", "NEXT")
        print_table([header, *(_as_row(agent, now) for agent in agents)], right={5, 6, 7})
    else:
        print("No agents yet. Start claude, codex, pi or agy in a tmux pane, or try `coral-tui demo`.")

    for problem in survey.problems:
        print(f"coral-tui: {printable(problem)}", file=sys.stderr)
    lock = server_lock(paths.data_folder(), survey.socket_path)
    if any(agent.armed for agent in agents) and not lock.is_held():
        print("coral-tui: nothing is reset until `coral-tui` or `coral-tui watch` runs", file=sys.stderr)


def _print_line(socket: str | None) -> None:
    try:
        _, findings = look_once(socket)
    except (NoServerError, TmuxMissingError):
        findings = []
    except CoralError:
        print("coral-tui: run doctor")  # A status bar drops stderr, and blank would mean all is well.
        raise
    if findings:
        print(as_line([finding.view for finding in findings]))


def as_line(agents: Sequence[AgentView]) -> str:
    """The most urgent first, since tmux cuts off the end of a line that is too long."""
    parts = []
    if waiting := [one_line(agent.name) for agent in agents if agent.needs_person]:
        names = ", ".join(
            name if len(name) <= _LINE_NAME_CHARACTERS else f"{name[: _LINE_NAME_CHARACTERS - 1]}…"
            for name in waiting[:_LINE_NAMES]
        )
        more = f" +{len(waiting) - _LINE_NAMES}" if len(waiting) > _LINE_NAMES else ""
        parts.append(f"{names}{more} {'need' if waiting[1:] else 'needs'} you")
    if states := Counter(agent.state for agent in agents if not agent.needs_person):
        parts.append(", ".join(f"{count} {state}" for state, count in sorted(states.items())))
    if hourly_usd := sum(agent.cost_per_hour_usd or 0 for agent in agents):
        parts.append(
            f"{dollars(hourly_usd)}{'+' if any(agent.unpriced_models for agent in agents) else ''}/h"
        )
    return as_format(" | ".join(parts))


def _as_json(agent: AgentView, now: float) -> dict[str, object]:
    fields = {name: value for name, value in structs.asdict(agent).items() if name not in _FOR_THE_TUI}
    for name in ("cost_usd", "cost_per_hour_usd"):
        fields[name] = fields[name] and round(fields[name], 8)
    left = None if agent.cache_expires_at is None else max(0, round(agent.cache_expires_at - now))
    return fields | {"cache_seconds_left": left}


def _as_row(agent: AgentView, now: float) -> tuple[str, ...]:
    cache = "-"
    if agent.cache_expires_at is not None:
        cache = duration(agent.cache_expires_at - now) if agent.cache_expires_at > now else "cold"
    cost = "?" if agent.link == "tie" else dollars(agent.cost_usd)
    return (
        agent.name,
        agent.pane,
        agent.team,
        f"{agent.harness} (simulated)" if agent.simulated else agent.harness,
        agent.state,
        ("~" if agent.context_estimated else "") + tokens(agent.context_tokens),
        cache,
        cost + ("+" if agent.unpriced_models and agent.cost_usd is not None else ""),
        agent.reason,
    )

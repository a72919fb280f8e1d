"""An agent as one round found it."""

from msgspec import Struct

from coral_tui.errors import UsageError
from coral_tui.policy.situation import Decision
from coral_tui.reset.target import Target
from coral_tui.supervisor.fleet import AgentView
from coral_tui.supervisor.records import Record
from coral_tui.tmux.panes import Pane


class Finding(Struct, frozen=True):
    view: AgentView
    target: Target
    record: Record
    pane: Pane
    decision: Decision
    wake_cause: str  # why a typed prompt is to start it fresh, if it is


def named(findings: list[Finding], name: str) -> Finding:
    """The agent that `name` means: a name, a pane id or a key."""
    wanted = name.removeprefix("@").lower()
    matches = [each for each in findings if wanted in (each.view.key, each.view.pane, each.view.name.lower())]
    if matches:
        # An agent that has just exited is still listed, and its name may have passed on.
        return min(matches, key=lambda each: each.view.state == "exited")
    known = ", ".join(f"{each.view.name} ({each.view.pane})" for each in findings)
    raise UsageError(
        f"no agent is called {name!r}; " + (f"there are {known}" if known else "none is running")
    )


def target_in(findings: list[Finding], agent_key: str) -> Target | None:
    return next((each.target for each in findings if each.view.key == agent_key), None)

"""How an agent can be reset, in words for a person."""

from functools import cache

import harnesses
from coral_tui.supervisor.agent import Agent


def route_note(agent: Agent) -> str:
    if not agent.abilities:
        return _without_integration(agent.seat.harness.name)
    if "replace" in agent.abilities:
        typed = ", also at a typed wake" if "replace_at_wake" in agent.abilities else ""
        return f"its history is replaced in place, with no keys{typed}"
    return "a prompt typed to it when cold is held, and pasted after a clear"


@cache
def _without_integration(harness: str) -> str:
    integration = harnesses.integration_of(harness)
    return f"`coral-tui setup` adds {integration.gain}" if integration else "it has no integration"

"""How long each agent has been in its state, as far as we have really watched it."""

from collections.abc import Iterable

from msgspec import Struct

from coral_tui.supervisor.agent import Agent
from coral_tui.supervisor.appraisal import state_of
from harnesses.contract import State

# After a longer gap between two rounds, by either clock, we have not been watching.
_BLIND_SECONDS = 15


class Spell(Struct):
    """An unbroken stretch in one state."""

    state: State
    since: float  # wall clock, for people
    quiet_since: float  # monotonic, for the policy
    marks: object


class Spells:
    def __init__(self) -> None:
        self._spells: dict[str, Spell] = {}
        self._looked_at = 0.0, 0.0

    def update(self, agents: Iterable[Agent], now: float, tick: float) -> dict[str, Spell]:
        if max(abs(now - self._looked_at[0]), tick - self._looked_at[1]) > _BLIND_SECONDS:
            for spell in self._spells.values():
                spell.quiet_since = tick
        self._looked_at = now, tick
        self._spells = {agent.seat.key: self._spell_of(agent, now, tick) for agent in agents}
        return self._spells

    def _spell_of(self, agent: Agent, now: float, tick: float) -> Spell:
        state, obstacle = state_of(agent, now)
        # A whole turn can pass between two looks. The transcript still shows it.
        marks = (agent.transcript, agent.conversation.active_at, obstacle is None)
        spell = self._spells.get(agent.seat.key)
        if spell is None:
            return Spell(
                state, (agent.conversation.active_at or now) if state == "idle" else now, tick, marks
            )
        if (spell.state, spell.marks) == (state, marks):
            return spell
        return Spell(state, spell.since if spell.state == state != "idle" else now, tick, marks)

"""One round of observing and deciding. It types nothing."""

import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from coral_tui.errors import CoralError, UsageError
from coral_tui.policy.situation import Decision
from coral_tui.policy.size_rule import decide
from coral_tui.seat import Seat
from coral_tui.settings import RESET_FIELDS
from coral_tui.store.agents import Member, record_member
from coral_tui.store.journal import Reset, latest_resets
from coral_tui.store.state import open_state
from coral_tui.supervisor.agent import Agent
from coral_tui.supervisor.appraisal import situation_of, state_of
from coral_tui.supervisor.changes import FolderChanges
from coral_tui.supervisor.fleet import AgentView, TeamView
from coral_tui.supervisor.live_settings import LiveSettings, file_stamp
from coral_tui.supervisor.observer import Observer, folder_name
from coral_tui.supervisor.views import table_order, view_of
from coral_tui.tmux.panes import Pane
from coral_tui.tmux.server import TmuxServer
from harnesses.contract import State

DISARMED = "off"
_POLICIES = next(field.choices for field in RESET_FIELDS if field.key == "policy")
# After a longer gap between two rounds, by either clock, we have not really been watching.
_BLIND_SECONDS = 15


class Finding(Struct, frozen=True):
    """An agent as one round found it. It holds no live state, so any thread may use it."""

    view: AgentView
    seat: Seat
    pane: Pane
    decision: Decision
    aliases: tuple[str, ...]
    transcript_offset: int
    known_reset_id: int

    def as_reset(self, automatic: bool) -> Reset:
        view = self.view
        return Reset(
            agent_key=view.key,
            agent_name=view.name,
            socket_path=self.pane.socket_path,
            harness=view.harness,
            session_id=view.session_id or "",
            transcript_path=view.transcript or "",
            transcript_offset=self.transcript_offset,
            line=view.reset_line,
            reason=self.decision.reason.removeprefix("compacts now: ") if automatic else "a person asked",
            automatic=automatic,
            tokens_before=view.context_tokens,
            started_at=time.time(),
        )


class _Spell(Struct):
    """An unbroken stretch in one state."""

    state: State
    since: float  # wall clock, for people
    quiet_since: float  # monotonic, for the policy
    marks: object


class Survey:
    def __init__(
        self, server: TmuxServer, settings_path: Path, data_folder: Path, changes: FolderChanges | None = None
    ) -> None:
        self.settings = LiveSettings(settings_path)
        self.socket_path = ""
        self._state = open_state(data_folder)
        self._observer = Observer(server, self._state, changes)
        self._spells: dict[str, _Spell] = {}
        self._resets: dict[tuple[str, str | None], list[Reset]] = {}
        self._members: set[Member] = set()
        self._journal_stamp: object = None
        self._journal_problem: str | None = None
        self._looked_at = time.time(), time.monotonic()

    @property
    def problems(self) -> list[str]:
        """What stops all automatic resets for now."""
        store_problem = self._journal_problem or self._observer.store_problem
        return [problem for problem in (self.settings.problem, store_problem) if problem]

    def take(self) -> list[Finding]:
        self.settings.refresh()
        snapshot = self._observer.refresh(self.settings.prices)
        self.socket_path = next((pane.socket_path for pane in snapshot.panes.values()), self.socket_path)

        now, tick = time.time(), time.monotonic()
        if max(abs(now - self._looked_at[0]), tick - self._looked_at[1]) > _BLIND_SECONDS:
            for spell in self._spells.values():
                spell.quiet_since = tick
        self._looked_at = now, tick
        if (stamp := file_stamp(self._state.path)) != self._journal_stamp or self._journal_problem:
            self._resets, self._journal_stamp, self._journal_problem = {}, stamp, None

        agents = self._observer.agents.values()
        self._spells = {agent.seat.key: self._spell_of(agent, now, tick) for agent in agents}
        findings = [self._find(agent, now, tick) for agent in agents]
        self._record_members(findings)
        return sorted(findings, key=lambda finding: table_order(finding.view))

    def teams(self, findings: list[Finding]) -> tuple[TeamView, ...]:
        teams = {}
        for finding in findings:
            name, armed = finding.view.team, finding.view.armed
            rule = self.settings.current.for_team(name)
            teams[name] = TeamView(
                name, armed, rule.auto, rule.limit_tokens, rule.quiet_seconds, rule.cooldown_seconds
            )
        return tuple(teams[name] for name in sorted(teams))

    def _spell_of(self, agent: Agent, now: float, tick: float) -> _Spell:
        state, obstacle = state_of(agent, now)
        # A whole turn can pass between two looks. The transcript still shows it.
        marks = (agent.transcript, agent.conversation.active_at, obstacle is None)
        spell = self._spells.get(agent.seat.key)
        if spell is None:
            return _Spell(state, agent.conversation.active_at or now if state == "idle" else now, tick, marks)
        if (spell.state, spell.marks) == (state, marks):
            return spell
        return _Spell(state, spell.since if spell.state == state != "idle" else now, tick, marks)

    def _find(self, agent: Agent, now: float, tick: float) -> Finding:
        pane, spell, resets = agent.sight.pane, self._spells[agent.seat.key], self._latest_resets(agent)
        rule = self.settings.current.for_team(pane.session_name)
        armed = pane.armed in _POLICIES if pane.armed else rule.auto
        situation = situation_of(agent, resets, tick - spell.quiet_since, now)
        decision = decide(situation, rule, armed)
        if decision.reset and self.problems:
            decision = Decision(False, f"paused: {self.problems[0]}", troubled=True)
        resetting = bool(resets) and resets[0].is_open and resets[0].agent_key == agent.seat.key
        # With no supervisor to close it, an entry stays open after its compaction has ended.
        compactions = agent.conversation.compactions
        resetting = resetting and not (compactions and compactions[-1].time >= int(resets[0].started_at))
        if decision.reset and (resetting or agent.link_is_stale):
            decision = Decision(False, decision.reason)
        view = view_of(
            agent,
            situation,
            decision,
            rule=rule,
            armed=armed,
            resetting=resetting,
            state_since=spell.since,
            prices=self.settings.prices,
            now=now,
        )
        aliases = (view.key, pane.pane_id, agent.name, f"{folder_name(agent)}-{pane.pane_id[1:]}")
        offset = agent.follower.cursor.offset if agent.follower else 0
        return Finding(view, agent.seat, pane, decision, aliases, offset, resets[0].id if resets else 0)

    def _record_members(self, findings: list[Finding]) -> None:
        members = set()
        for finding in findings:
            view, pane = finding.view, finding.pane
            members.add(
                Member(view.key, view.name, view.team, int(pane.session_id[1:]))
            )
        with suppress(CoralError):  # the journal reports a broken store
            for member in members - self._members:
                record_member(self._state, member)
            self._members = members

    def _latest_resets(self, agent: Agent) -> list[Reset]:
        key = agent.seat.key, agent.transcript.session_id if agent.transcript else None
        if key not in self._resets and not self._journal_problem:
            try:
                self._resets[key] = latest_resets(self._state, *key)
            except CoralError as error:
                self._journal_problem = str(error)
        return self._resets.get(key, [])


def named(findings: list[Finding], name: str) -> Finding:
    """The one agent that `name` means: a name, a pane id or a key."""
    matches = [finding for finding in findings if name in finding.aliases]
    if len(matches) == 1:
        return matches[0]
    known = ", ".join(f"{each.view.name} ({each.view.pane})" for each in matches or findings)
    if matches:
        raise UsageError(f"{name!r} could be {known}: give the pane id")
    raise UsageError(
        f"no agent is called {name!r}; " + (f"there are {known}" if known else "none is running")
    )

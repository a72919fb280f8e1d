"""One round of observing and deciding. It types nothing."""

import time
from collections import defaultdict
from pathlib import Path

from coral_tui.policy.cold import cold_cause, would_start_fresh
from coral_tui.policy.deciding import decide
from coral_tui.policy.situation import Decision, wait
from coral_tui.reset.modes import MODES
from coral_tui.reset.target import Target
from coral_tui.supervisor.agent import Agent
from coral_tui.supervisor.appraisal import situation_of, target_of
from coral_tui.supervisor.arming import armed_policy
from coral_tui.supervisor.changes import FolderChanges
from coral_tui.supervisor.finding import Finding
from coral_tui.supervisor.fleet import TeamView
from coral_tui.supervisor.live_settings import LiveSettings
from coral_tui.supervisor.observer import Observer
from coral_tui.supervisor.records import Record, Records
from coral_tui.supervisor.spells import Spell, Spells
from coral_tui.supervisor.team import Team
from coral_tui.supervisor.views import table_order, team_view, view_of
from coral_tui.teams.roster import Arrival
from coral_tui.tmux.server import TmuxServer

_ORDER_AHEAD_SECONDS = 5


class Survey:
    def __init__(
        self, server: TmuxServer, settings_path: Path, data_folder: Path, changes: FolderChanges | None = None
    ) -> None:
        self.settings = LiveSettings(settings_path)
        self.socket_path = ""
        self.teams: tuple[TeamView, ...] = ()
        self._observer = Observer(server, data_folder, changes)
        self._records = Records(data_folder)
        self._spells = Spells()

    @property
    def problems(self) -> list[str]:
        """What stops all automatic resets for now."""
        store_problem = self._records.problem or self._observer.store_problem
        return [problem for problem in (self.settings.problem, store_problem) if problem]

    def take(self) -> list[Finding]:
        began = time.monotonic()
        self.settings.refresh()
        snapshot = self._observer.refresh(self.settings.prices)
        self.socket_path = next((pane.socket_path for pane in snapshot.panes.values()), self.socket_path)

        now, agents = time.time(), self._observer.agents.values()
        records = self._records.of([_arrival(agent) for agent in agents], self.settings.current, now)
        spells = self._spells.update(agents, now, time.monotonic())
        by_team = defaultdict(list)
        for agent in agents:
            by_team[records[agent.seat.key].member.team].append(agent)

        findings, teams = [], []
        for name, members in sorted(by_team.items()):
            team = self._team(name, members)
            teams.append(team_view(team, records[members[0].seat.key].member.team_id))
            for agent in members:
                key = agent.seat.key
                findings.append(self._find(agent, records[key], team, spells[key], now, began))
        self.teams = tuple(teams)
        return sorted(findings, key=lambda finding: table_order(finding.view))

    def _team(self, name: str, members: list[Agent]) -> Team:
        settings = self.settings.current
        rule = settings.for_team(name)
        armed = armed_policy(name, (agent.sight.pane for agent in members), rule) is not None
        return Team(name, rule, settings.rules_of(name), armed, max(agent.keyed_at for agent in members))

    def _find(
        self, agent: Agent, record: Record, team: Team, spell: Spell, now: float, began: float
    ) -> Finding:
        own = self.settings.current.for_agent(record.member.name)
        situation = situation_of(agent, record, team, own, time.monotonic() - spell.quiet_since, now)
        target = target_of(agent, record, team, own, situation, began)
        decision = self._checked(decide(situation, team.rule, team.armed), agent, record, target)
        view = view_of(agent, record, team, situation, decision, spell.since, self.settings.prices, now)
        # An order is given only as its time comes, so that an ordinary prompt finds none.
        ordered = (
            team.armed
            and not self.problems
            and situation.state != "exited"
            and (situation.cache_seconds_left or 0) < _ORDER_AHEAD_SECONDS
            and would_start_fresh(situation, team.rule)
        )
        return Finding(
            view, target, record, agent.sight.pane, decision, cold_cause(situation) if ordered else ""
        )

    def _checked(self, decision: Decision, agent: Agent, record: Record, target: Target) -> Decision:
        """The decision, unless something that the policy does not weigh stands against it."""
        refusal = MODES[decision.mode].refusal(target) if decision.mode else None
        paused = decision.action in ("reset", "wake") and self.problems
        if (refusal or paused) and record.deliveries:
            decision = Decision("deliver", "a message goes now")  # it resumes, rather than keep them waiting
        elif refusal:
            return wait(f"held: {refusal}")
        elif paused:
            return wait(f"paused: {self.problems[0]}", troubled=True)
        if decision.action != "wait" and (record.open_reset or agent.link_is_stale):
            return wait(decision.reason)
        return decision


def _arrival(agent: Agent) -> Arrival:
    seat, pane = agent.seat, agent.sight.pane
    return Arrival(
        seat.key,
        seat.harness.name,
        agent.folder,
        pane.pane_id,
        pane.socket_path,
        f"{pane.pid}@{pane.start_time}{pane.session_id}",
        pane.session_name,
        agent.transcript.session_id if agent.transcript else None,
    )

"""Finds the agents on a tmux server and keeps each one up to date. Work follows change."""

import time
from collections import defaultdict
from math import inf
from pathlib import Path

import harnesses
from coral_tui.bridge.presence import Presences
from coral_tui.errors import CoralError
from coral_tui.pricing import PriceBook
from coral_tui.processes import ProcessTree, is_running
from coral_tui.seat import Seat
from coral_tui.store.sessions import record_session, sessions_of_agent
from coral_tui.store.state import open_state
from coral_tui.supervisor.agent import Agent
from coral_tui.supervisor.changes import FolderChanges
from coral_tui.supervisor.shelf import Shelf
from coral_tui.tmux.panes import Pane, Snapshot, look
from coral_tui.tmux.server import TmuxServer
from coral_tui.wording import one_line
from harnesses.contract import Link, Sighting
from harnesses.files import Transcript

_SEARCH_SECONDS = 3  # between searches of a pane that prints but holds no agent
_RELINK_SECONDS = 1
_RECHECK_SECONDS = 5  # the longest that anything is trusted not to have changed
_SHOW_EXITED_SECONDS = 60


class Observer:
    def __init__(self, server: TmuxServer, data_folder: Path, changes: FolderChanges | None = None) -> None:
        self.agents: dict[str, Agent] = {}  # by pane id
        self.store_problem: str | None = None
        self._server, self._changes = server, changes
        self._state, self._presences = open_state(data_folder), Presences(data_folder)
        self._harnesses = [harnesses.harness(name) for name in harnesses.NAMES]
        self._shelf = Shelf()
        self._searched: dict[str, tuple[Pane, float]] = {}
        self._linked_at: dict[str, float] = {}
        self._lively: list[str] = []

    def refresh(self, prices: PriceBook) -> Snapshot:
        now = time.time()
        snapshot = look(self._server, self._lively)
        self._drop_departed(snapshot, now)
        found = self._search(snapshot, now)
        missed = [
            pane_id
            for pane_id, agent in self.agents.items()
            if pane_id not in snapshot.captures and _may_have_changed(agent, snapshot.panes[pane_id])
        ]
        if missed or found:
            second = look(self._server, list({*missed, *found}))
            snapshot.captures |= second.captures
            snapshot.panes |= {pane_id: second.panes[pane_id] for pane_id in second.captures}
        for pane_id, seat in found.items():
            if pane_id in snapshot.captures:
                self.agents[pane_id] = Agent(
                    seat, snapshot.panes[pane_id], snapshot.captures[pane_id], prices
                )

        redrawn = self._see(snapshot, now)
        self._lively = [agent.seat.pane_id for agent in redrawn]
        relinked = self._link(now)
        self._read_files({*redrawn, *relinked}, prices, now)
        return snapshot

    def _drop_departed(self, snapshot: Snapshot, now: float) -> None:
        for pane_id, agent in list(self.agents.items()):
            if agent.sight.reading.state == "exited" and not is_running(agent.seat.process):
                agent.gone_since = agent.gone_since or now
            pane = snapshot.panes.get(pane_id)
            long_gone = agent.gone_since and now - agent.gone_since > _SHOW_EXITED_SECONDS
            if pane is None or pane.pid != agent.seat.server_pid or long_gone:
                del self.agents[pane_id]

    def _search(self, snapshot: Snapshot, now: float) -> dict[str, Seat]:
        """New agents. Reading the process table is dear, so only panes that have done something are tried."""
        tree, found = None, {}
        self._searched = {key: last for key, last in self._searched.items() if key in snapshot.panes}
        for pane_id, pane in snapshot.panes.items():
            agent = self.agents.get(pane_id)
            if agent and agent.sight.reading.state != "exited":
                self._searched.pop(pane_id, None)
            elif not pane.pane_dead and _worth_searching(pane, self._searched.get(pane_id), now):
                tree = tree or ProcessTree()
                self._searched[pane_id] = pane, now
                if match := tree.find_agent(pane.pane_pid, self._harnesses):
                    seat = Seat(self._server, pane.pid, pane_id, *match)
                    if agent is None or agent.seat.key != seat.key:
                        found[pane_id] = seat
        return found

    def _see(self, snapshot: Snapshot, now: float) -> list[Agent]:
        redrawn = []
        for pane_id, agent in self.agents.items():
            pane, before = snapshot.panes[pane_id], agent.sight
            agent.keyed_at = max(agent.keyed_at, snapshot.keyed_at.get(pane_id, -inf))
            ansi = snapshot.captures.get(pane_id)
            if ansi is None and pane == before.pane and _is_fresh(agent.captured_at, now):
                continue
            # With no new capture, this still notices an agent that has stopped without a word.
            if agent.see(pane, before.screen.ansi if ansi is None else ansi):
                redrawn.append(agent)
            agent.captured_at = now
            if agent.sight.reading.state != before.reading.state or agent.link is None:
                self._linked_at.pop(agent.seat.harness.name, None)
        return redrawn

    def _link(self, now: float) -> list[Agent]:
        by_harness = defaultdict(list)
        for agent in self.agents.values():
            if not agent.gone_since:
                by_harness[agent.seat.harness].append(agent)
        moved = []
        for harness, agents in by_harness.items():
            stale = any(agent.link_is_stale for agent in agents)
            if _is_fresh(
                self._linked_at.get(harness.name, 0), now, _RELINK_SECONDS if stale else _RECHECK_SECONDS
            ):
                continue
            self._linked_at[harness.name] = now
            sightings = [Sighting(agent.seat.process, agent.sight.screen, agent.link) for agent in agents]
            try:
                links = harness.link(sightings, self._shelf.look)
            except Exception as error:  # one harness's odd files must not stop the others' supervision
                links = [Link("tie", one_line(f"linking failed ({type(error).__name__}: {error})"))] * len(
                    agents
                )
            for agent, link in zip(agents, links, strict=True):
                # A screen that the agent has left says nothing about its session.
                if agent.link is None or agent.sight.screen.agent_in_foreground:
                    before, agent.link = agent.transcript, self._with_integration(agent, link)
                    if agent.transcript != before or not agent.files_read_at:
                        self._note_session(agent, now)
                        moved.append(agent)
                agent.link_is_stale = False
        self._shelf.drop_unused()
        return moved

    def _with_integration(self, agent: Agent, link: Link) -> Link:
        """Its word settles a doubt, but never overrules the screen: it may have been unloaded since."""
        process, seen = agent.seat.process, link.transcript
        call = self._presences.of(process.pid, process.started_at, seen.session_id if seen else None)
        # Codex's greets us only with a thread's first message.
        if call or link.certainty != "fresh":
            agent.abilities = call.abilities if call else ()
        if call is None or call.pid != process.pid or not call.transcript_path or link.certainty == "fresh":
            return link
        if link.certainty == "inferred" and seen and seen.session_id == call.session_id:
            return Link("exact", "its integration names the session", seen)
        if link.certainty == "tie" and not any(
            other is not agent and other.transcript and other.transcript.session_id == call.session_id
            for other in self.agents.values()
        ):
            named = Transcript(agent.seat.harness.name, call.session_id, Path(call.transcript_path))
            return Link("exact", "its integration names the session", named)
        return link

    def _note_session(self, agent: Agent, now: float) -> None:
        transcript = agent.transcript
        try:
            if transcript:
                record_session(self._state, agent.seat.key, transcript, now)
            agent.sessions = sessions_of_agent(self._state, agent.seat.key)
            self.store_problem = None
        except CoralError as error:
            self.store_problem = str(error)
            if transcript and transcript not in agent.sessions:
                agent.sessions.append(transcript)

    def _read_files(self, stirred: set[Agent], prices: PriceBook, now: float) -> None:
        folders = {agent: agent.transcript.path.parent for agent in self.agents.values() if agent.transcript}
        changed = (
            self._changes.changed_among(set(folders.values())) if self._changes else set(folders.values())
        )
        for agent in self.agents.values():
            if agent in stirred or folders.get(agent) in changed or not _is_fresh(agent.files_read_at, now):
                agent.read_files(self._shelf, prices)
                agent.files_read_at = now


def _is_fresh(then: float, now: float, seconds: float = _RECHECK_SECONDS) -> bool:
    return 0 <= now - then < seconds


def _may_have_changed(agent: Agent, pane: Pane) -> bool:
    # tmux stamps output in whole seconds, so output in the second of a capture may have come after it.
    seen = agent.sight.pane
    return (
        pane.window_activity >= int(agent.captured_at)
        or pane.window_activity != seen.window_activity
        or (pane.pane_width, pane.pane_height) != (seen.pane_width, seen.pane_height)
    )


def _worth_searching(pane: Pane, searched: tuple[Pane, float] | None, now: float) -> bool:
    if searched is None:
        return True
    before, searched_at = searched
    if (pane.pane_pid, pane.pane_current_command) != (before.pane_pid, before.pane_current_command):
        return True
    moved = (pane.cursor_x, pane.cursor_y, pane.history_bytes, pane.alternate_on) != (
        before.cursor_x,
        before.cursor_y,
        before.history_bytes,
        before.alternate_on,
    )
    return not _is_fresh(searched_at, now, _SEARCH_SECONDS if moved else 20 * _SEARCH_SECONDS)

"""Gives each running agent a name that lasts, and a team."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from msgspec import Struct, structs

from coral_tui.errors import UsageError
from coral_tui.processes import is_alive
from coral_tui.settings import AgentSettings, Settings, check_agent_name
from coral_tui.store.agents import Member
from coral_tui.store.database import Database
from coral_tui.store.roster import RosterTables, editing_roster

_NAME_CHARACTERS = 24


class Arrival(Struct, frozen=True):
    key: str
    harness: str
    folder: str
    pane_id: str
    socket_path: str
    tmux_session: str  # differs between two sessions that merely had the same name
    session_name: str
    session_id: str | None

    @property
    def place(self) -> str:
        return f"{self.socket_path} {self.tmux_session} {self.pane_id} {self.harness} {self.folder}"

    def names(self) -> Iterator[str]:
        """Its folder's name, then that with more and more to tell it apart."""
        stem = re.sub(r"[^\w.-]+", "-", self.folder.rpartition("/")[2])[:_NAME_CHARACTERS].strip("-._")
        stem = stem or self.harness
        yield stem
        yield f"{stem}-{self.pane_id[1:]}"
        yield from (f"{self.harness}-{self.pane_id[1:]}-{number}" for number in count(1))


def enrol(state: Database, arrivals: Sequence[Arrival], settings: Settings, now: float) -> dict[str, Member]:
    members = {}
    with editing_roster(state) as tables:
        by_name = {each.session_name: _session_team(tables, each, settings) for each in arrivals}
        for arrival in arrivals:
            known = tables.member(arrival.key)
            before = known or _forerunner(tables, arrival)
            name = before.name if before else _new_name(tables, arrival, settings)
            team = settings.for_agent(name).team or arrival.session_name
            team_id = by_name.get(team) or tables.latest_team(team) or tables.new_team(team)
            before = before or next((each for each in tables.called(name) if each.team_id == team_id), None)
            joined_at = before.joined_at if before and before.team_id == team_id else now
            snoozed_until = before.snoozed_until if before else None
            member = Member(arrival.key, name, team, team_id, arrival.place, joined_at, snoozed_until)
            if member != known:
                tables.save(member)
            members[arrival.key] = member
    return members


@contextmanager
def renaming(state: Database, key: str, name: str) -> Iterator[None]:
    """The name changes if the block, which moves whatever is kept under the name, ends well."""
    with editing_roster(state) as tables:
        if any(each.key != key and is_alive(each.key) for each in tables.called(name)):
            raise UsageError(f"another agent is already called {name}")
        member = _known(tables, key)
        tables.save(structs.replace(member, name=name))
        tables.move_wakes(member, name)
        yield


def snooze(state: Database, key: str, until: float | None) -> None:
    with editing_roster(state) as tables:
        tables.save(structs.replace(_known(tables, key), snoozed_until=until))


def _known(tables: RosterTables, key: str) -> Member:
    if member := tables.member(key):
        return member
    raise UsageError("that agent is not known yet")


def _session_team(tables: RosterTables, arrival: Arrival, settings: Settings) -> int:
    """A later tmux session of the same name is a new team, unless the settings speak of that name."""
    name = arrival.session_name
    lasting = name in settings.teams or any(agent.team == name for agent in settings.agents.values())
    team_id = (
        tables.team_of_session(arrival.tmux_session)
        or (lasting and tables.latest_team(name))
        or tables.new_team(name)
    )
    tables.seat_team(team_id, name, arrival.tmux_session)
    return team_id


def _forerunner(tables: RosterTables, arrival: Arrival) -> Member | None:
    """The agent that this one is a restart of."""
    forerunners = tables.forerunners(arrival.place, arrival.session_id)
    return next((each for each in forerunners if _is_free(tables, each.name)), None)


def _new_name(tables: RosterTables, arrival: Arrival, settings: Settings) -> str:
    def is_set_up_for_another(name: str) -> bool:
        """Its settings could put a stranger in an armed team."""
        return settings.for_agent(name) != AgentSettings() and any(
            not last.place.endswith(f" {arrival.folder}") for last in tables.called(name)[:1]
        )

    return next(
        name for name in arrival.names() if _is_free(tables, name) and not is_set_up_for_another(name)
    )


def _is_free(tables: RosterTables, name: str) -> bool:
    try:
        check_agent_name(name)
    except UsageError:
        return False
    return not any(is_alive(each.key) for each in tables.called(name))

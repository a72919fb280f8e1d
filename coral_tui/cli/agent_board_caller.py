"""Who is using the board, and whose board it is."""

import os
import time
from contextlib import suppress

from msgspec import Struct

from coral_tui.cli.agent_arguments import Parser
from coral_tui.errors import CoralError, UsageError
from coral_tui.history.caller import UnknownCallerError, find_caller
from coral_tui.paths import data_folder
from coral_tui.store.agents import Member, all_members, member_holding
from coral_tui.store.database import Database
from coral_tui.store.state import open_state
from coral_tui.teams.board import PERSON, Board
from coral_tui.teams.operations import Operation, Outcome
from coral_tui.teams.relay import perform_or_relay
from harnesses import NAMES, transcript_files

_ENROLMENT_SECONDS = 3.0


class Caller(Struct):
    member: Member
    board: Board
    harness: str = ""

    def perform(self, operation: Operation) -> Outcome:
        return perform_or_relay(self.board, self.member.name, operation)

    def command(self, words: str) -> str:
        """The command as this caller must type it."""
        if self.member.name != PERSON:
            return f"coral-agent {words}"
        import shlex

        return f"coral-agent {words} --team {shlex.quote(self.member.team)}"


def team_parser(command: str, operands: str, description: str) -> Parser:
    parser = Parser(f"coral-agent {command}", operands, description)
    parser.add_argument("--team", metavar="NAME", help="for a person: which team")
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def identify(team: str | None) -> Caller:
    state = open_state(data_folder())
    caller = _agent(state)
    if caller is None:
        look_for_agents()
        caller = _agent(state)
    if caller is None and not _seems_an_agent(state, team):
        member = _persons_place(state, team)
        return Caller(member, Board(data_folder(), member.team_id))
    deadline = time.monotonic() + _ENROLMENT_SECONDS
    while caller is None and time.monotonic() < deadline:  # a supervisor may be about to notice it
        time.sleep(0.2)
        caller = _agent(state)
    if caller is None:
        raise CoralError(
            "you are in no team yet: the agent must run in tmux, and coral-tui must have seen it."
            " Ask the user to start `coral-tui` or `coral-tui watch`"
        )
    if team not in (None, caller.member.team):
        raise UsageError(f"an agent can use only its own team's board, and yours is {caller.member.team}")
    return caller


def look_for_agents() -> None:
    """Do once what a supervisor does all the time. From a sandbox, or with no tmux, it finds nothing."""
    if data_folder().exists() and not os.access(data_folder(), os.W_OK):
        return
    from coral_tui.cli.looking import look_once

    with suppress(CoralError):
        look_once(None)


def _agent(state: Database) -> Caller | None:
    with suppress(UnknownCallerError):
        session = find_caller(os.environ, state)
        if member := member_holding(state, session.session_id):
            return Caller(member, Board(data_folder(), member.team_id), session.harness)
    return None


def _seems_an_agent(state: Database, team: str | None) -> bool:
    """An agent that we cannot place must not pass for the person, who may have inherited its variable."""
    with suppress(UnknownCallerError):
        return bool(find_caller(os.environ, state))
    has_variable = any(os.environ.get(transcript_files(name).session_variable) for name in NAMES)
    return has_variable and team is None and not any(map(os.isatty, (0, 1, 2)))


def _persons_place(state: Database, team: str | None) -> Member:
    from coral_tui.processes import is_alive

    members = all_members(state)
    living = [member for member in members if is_alive(member.key)]
    # Of several teams with one name, the one that is running, or else the latest.
    team_ids = {member.team: member.team_id for member in [*members, *living]}
    if not team_ids:
        raise UsageError("there is no team yet: start your agents in tmux")
    names = sorted({member.team for member in living or members})
    if team is None:
        team = names[0] if len(names) == 1 else _tmux_session()
        if team not in names:
            raise UsageError(f"choose a team with --team: {', '.join(names)}")
    if team not in team_ids:
        raise UsageError(f"there is no team {team!r}: choose from {', '.join(names)}")
    return Member(PERSON, PERSON, team, team_ids[team])


def _tmux_session() -> str:
    from coral_tui.tmux.panes import look_at
    from coral_tui.tmux.server import TmuxError, TmuxServer

    with suppress(TmuxError, KeyError):
        pane_id = os.environ["TMUX_PANE"]
        return look_at(TmuxServer(), pane_id).panes[pane_id].session_name
    return ""

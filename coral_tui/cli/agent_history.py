"""`coral-agent history search` and `coral-agent history context`."""

import atexit
import gc
import os
import time
from argparse import ArgumentTypeError
from functools import cache
from typing import get_args

from coral_tui.cli import agent
from coral_tui.cli.agent_arguments import Parser, whole_number
from coral_tui.errors import UsageError
from coral_tui.history import output
from coral_tui.history.caller import UnknownCallerError
from coral_tui.history.echoes import COMMAND
from coral_tui.history.entries import Role
from coral_tui.history.matching import Query
from coral_tui.history.passage import Passage
from coral_tui.history.reading import Reader, consult
from coral_tui.history.scope import caller_or_person, everything, team_history
from coral_tui.history.search import Results, Search
from coral_tui.history.sources import history_of, named_session
from coral_tui.paths import data_folder, settings_file
from coral_tui.store.state import open_state
from coral_tui.wording import counted

_HELP = f"""usage: {COMMAND} search WORDS    find what was said or done, also before a reset
       {COMMAND} context N       read hit N in full, with what surrounds it

Add --help to either for its options."""
_ROLES: dict[str, tuple[Role, ...]] = {role: (role,) for role in get_args(Role)}
_ROLES["tool"] = ("tool_call", "tool_result")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}

_warn_once = cache(agent.warn)

atexit.register(gc.freeze)  # spares Python's last collections, of memory that is about to be given back


def run(arguments: list[str]) -> str:
    _warn_once.cache_clear()
    match arguments:
        case ["search", *rest]:
            return _search(rest)
        case ["context", *rest]:
            return _context(rest)
        case [] | ["-h" | "--help", *_]:
            return _HELP
    raise UsageError(f"unknown command {arguments[0]!r}: choose from search, context")


def _search(arguments: list[str]) -> str:
    parser = _parser(
        "search", "WORDS", """All words must match, as literal text. '"Quotes"' make a phrase."""
    )
    parser.add_argument("--roles", type=_roles, default=frozenset(), help=f"any of {','.join(_ROLES)}")
    parser.add_argument("--since", type=_moment, help="an age such as 30m, 2h or 3d, or a date")
    parser.add_argument("--limit", type=whole_number(1), default=8, help="hits to show (default 8)")
    parser.add_argument("--offset", type=whole_number(0), default=0, help="hits to skip")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options, words = parser.parse_with_words(arguments)

    search = Search(Query(words), options.roles, options.since)

    def ask(reader: Reader) -> tuple[output.Scope, Results]:
        scope = _scope(reader, options.session, options.all)
        return scope, reader.search(search, scope.sources, options.offset + options.limit)

    scope, results = consult(data_folder(), settings_file(), _warn_once, ask)
    shown = results.hits[options.offset :]
    if options.json:
        return output.hits_as_json(shown, results)
    if not results.total:
        return output.no_match_as_text(search, results, scope)
    if not shown:
        raise UsageError(f"--offset {options.offset} is past the end: {counted(results.total, 'hit')} in all")
    return output.hits_as_text(search, shown[: output.MAX_HITS_SHOWN], options.offset, results, scope)


def _context(arguments: list[str]) -> str:
    parser = _parser("context", "N", "Read a hit in full, with what surrounds it.")
    parser.add_argument("n", metavar="N", type=whole_number(1), help="the number printed with a hit")
    parser.add_argument("--window", type=whole_number(0, 20), default=2, help="entries each side (default 2)")
    parser.add_argument("--page", type=whole_number(1), default=1, help="which part of a long entry")
    options = parser.parse_args(arguments)

    def ask(reader: Reader) -> Passage:
        sources = _scope(reader, options.session, is_wide=True).sources
        return reader.passage(options.n, options.window, sources)

    passage = consult(data_folder(), settings_file(), _warn_once, ask)
    return output.passage_as_text(passage, options.page, options.session)


def _parser(command: str, operand: str, description: str) -> Parser:
    parser = Parser(f"{COMMAND} {command}", operand, description)
    parser.add_argument("--session", metavar="ID", help="only this session; the start of its id will do")
    parser.add_argument(
        "--all", action="store_true", help="your team's history too; for a person, everything"
    )
    return parser


def _scope(reader: Reader, session: str | None, is_wide: bool) -> output.Scope:
    state, archive = open_state(data_folder()), reader.archive
    try:
        caller = caller_or_person(os.environ, state, archive)
    except UnknownCallerError:
        if not session:
            raise
        caller = None
    own = history_of(caller, state, archive, _warn_once) if caller else []
    if session:
        return output.Scope(named_session(session, own, os.environ, state, archive), "session", session)
    if own and is_wide:
        return output.Scope(team_history(own, state, archive, _warn_once), "team")
    if own:
        return output.Scope(own, "own")
    if is_wide:
        return output.Scope(everything(os.environ, state, archive), "everything")
    raise UsageError("no agent's session was found for this shell: add --all, or name one with --session ID")


def _roles(text: str) -> frozenset[Role]:
    try:
        return frozenset(role for name in text.split(",") for role in _ROLES[name.strip()])
    except KeyError as error:
        raise ArgumentTypeError(f"{error} is not one of {', '.join(_ROLES)}") from None


def _moment(text: str) -> float:
    from datetime import datetime

    try:
        if unit := _UNIT_SECONDS.get(text[-1:]):
            return time.time() - abs(int(text[:-1])) * unit
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise ArgumentTypeError(f"{text!r} is not an age such as 2h, or a date such as 2026-12-31") from None

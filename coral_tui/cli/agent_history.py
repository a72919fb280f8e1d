"""`coral-agent history search` and `coral-agent history context`."""

import os
import time
from argparse import ArgumentTypeError
from functools import cache
from typing import get_args

from coral_tui.cli import agent
from coral_tui.cli.agent_arguments import Parser, whole_number
from coral_tui.errors import UsageError
from coral_tui.history import output
from coral_tui.history.caller import UnknownCallerError, find_caller
from coral_tui.history.echoes import COMMAND
from coral_tui.history.entries import Role
from coral_tui.history.matching import Query
from coral_tui.history.passage import read_passage
from coral_tui.history.search import Search, search_transcripts
from coral_tui.history.sources import Source, history_of, named_session
from coral_tui.paths import data_folder
from coral_tui.store.state import open_state
from coral_tui.wording import counted

_HELP = f"""usage: {COMMAND} search WORDS    find what was said or done, also before a reset
       {COMMAND} context N       read hit N in full, with what surrounds it

Add --help to either for its options."""
_ROLES: dict[str, tuple[Role, ...]] = {role: (role,) for role in get_args(Role)}
_ROLES["tool"] = ("tool_call", "tool_result")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}

_warn_once = cache(agent.warn)


def run(arguments: list[str]) -> str:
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
    sources = _sources(options.session)
    hits = search_transcripts(search, sources, _warn_once)
    shown = hits[options.offset :][: options.limit]
    if options.json:
        return output.hits_as_json(shown, len(hits))
    if not hits:
        return output.no_match_as_text(search, sources, options.session)
    if not shown:
        raise UsageError(f"--offset {options.offset} is past the end: {counted(len(hits), 'hit')} in all")
    return output.hits_as_text(
        search, shown[: output.MAX_HITS_SHOWN], options.offset, len(hits), options.session
    )


def _context(arguments: list[str]) -> str:
    parser = _parser("context", "N", "Read a hit in full, with what surrounds it.")
    parser.add_argument("n", metavar="N", type=whole_number(1), help="the number printed with a hit")
    parser.add_argument("--window", type=whole_number(0, 20), default=2, help="entries each side (default 2)")
    parser.add_argument("--page", type=whole_number(1), default=1, help="which part of a long entry")
    options = parser.parse_args(arguments)
    passage = read_passage(options.n, options.window, _sources(options.session), _warn_once)
    return output.passage_as_text(passage, options.page, options.session)


def _parser(command: str, operand: str, description: str) -> Parser:
    parser = Parser(f"{COMMAND} {command}", operand, description)
    parser.add_argument("--session", metavar="ID", help="only this session; the start of its id will do")
    return parser


def _sources(session: str | None) -> list[Source]:
    state = open_state(data_folder())
    try:
        own = history_of(find_caller(os.environ, state, time.time()), state, _warn_once)
    except UnknownCallerError:
        if not session:
            raise
        own = []
    return named_session(session, own, os.environ) if session else own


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

"""`coral-agent board post`, `read` and `wait`."""

import time
from collections.abc import Callable

from coral_tui.cli import agent
from coral_tui.cli.agent_arguments import whole_number
from coral_tui.cli.agent_board_caller import Caller, identify, look_for_agents, team_parser
from coral_tui.cli.agent_board_text import as_json, given_text, page_of, quoted, report
from coral_tui.errors import CoralError
from coral_tui.store.agents import all_members
from coral_tui.store.state import open_state
from coral_tui.teams.board import PERSON, Message, standings
from coral_tui.teams.operations import MarkRead, Post
from coral_tui.wording import counted, duration

_HELP = """usage: coral-agent board post TEXT    tell your team, or only @name, @orchestrator or @person
       coral-agent board read         show what is new
       coral-agent board wait         wait for a message or a task

Add --help to any for its options."""
_MAX_MESSAGES_SHOWN = 50
_POLL_SECONDS = 0.25
# Claude Code ends a command after two minutes, and Codex stops waiting for one after ten seconds.
_WAIT_SECONDS = 100
_WAIT_SECONDS_UNDER = {"codex": 8}


def run(arguments: list[str]) -> str:
    commands: dict[str, Callable[[list[str]], str]] = {"post": _post, "read": _read, "wait": _wait}
    return agent.dispatch(arguments, commands, _HELP)


def _post(arguments: list[str]) -> str:
    parser = team_parser("board post", "TEXT", "With no TEXT, or with -, it is read from standard input.")
    options, words = parser.parse_with_words(arguments)
    post = Post(given_text(words or ["-"]))
    caller = identify(options.team)
    if caller.board.directory().mentioned_in(post.text)[1]:
        look_for_agents()  # it may have started since the last look
    outcome = caller.perform(post)
    assert outcome.message
    if outcome.warning:
        agent.warn(outcome.warning)
    if options.json:
        return as_json(message=outcome.message, warning=outcome.warning)
    return report(
        f"Posted message {outcome.message.id} as {caller.member.name}, to {_readers(outcome.message)}.",
        then=f"carry on, or for a reply {caller.command('board wait')}",
    )


def _read(arguments: list[str]) -> str:
    parser = team_parser("board read", "", "Show the messages that you have not seen, oldest first.")
    parser.add_argument(
        "--last",
        metavar="N",
        type=whole_number(1, _MAX_MESSAGES_SHOWN),
        help="show the latest N instead, seen or not, and mark nothing as read",
    )
    options = parser.parse_args(arguments)
    caller = identify(options.team)
    if options.last:
        shown = page_of(reversed(caller.board.messages(options.last)), _as_text)[::-1]
        return _listing(caller, shown, "message", has_more=False, is_json=options.json)
    return _show_new(caller, options.json)


def _wait(arguments: list[str]) -> str:
    parser = team_parser("board wait", "", "Wait for a message for you or, if you hold no task, for one.")
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=whole_number(0, 86400),
        help=f"default {_WAIT_SECONDS}, or {_WAIT_SECONDS_UNDER['codex']} under Codex",
    )
    options = parser.parse_args(arguments)
    caller = identify(options.team)
    default = _WAIT_SECONDS_UNDER.get(caller.harness, _WAIT_SECONDS)
    seconds = default if options.timeout is None else options.timeout
    deadline = time.monotonic() + seconds
    while not _has_news(caller):
        if time.monotonic() >= deadline:
            if options.json:
                return as_json(messages=[], more=False, next_task=None, timed_out=True)
            again = caller.command("board wait")
            return report(f"Nothing came for you in {duration(seconds)}.", then=f"end your turn, or {again}")
        time.sleep(_POLL_SECONDS)
        _follow_rename(caller)
    return _show_new(caller, options.json)


def _follow_rename(caller: Caller) -> None:
    for member in all_members(open_state(caller.board.data_folder)):
        if (member.key, member.team_id) == (caller.member.key, caller.member.team_id):
            caller.member = member


def _has_news(caller: Caller) -> bool:
    standing = standings(caller.board.data_folder, [caller.member])[caller.member.key]
    return bool(standing.unread) or _task_to_claim(caller) is not None


def _task_to_claim(caller: Caller) -> int | None:
    name = caller.member.name
    task = None if name == PERSON or caller.board.task_of(name) else caller.board.next_task(name)
    return task.id if task else None


def _show_new(caller: Caller, is_json: bool) -> str:
    new = caller.board.new_messages(caller.member, _MAX_MESSAGES_SHOWN + 1)
    shown = page_of(new[:_MAX_MESSAGES_SHOWN], _as_text)
    if shown:
        try:
            caller.perform(MarkRead(shown[-1].id))
        except CoralError as error:
            agent.warn(f"these messages stay unread: {error}")
    return _listing(caller, shown, "new message", len(new) > len(shown), is_json)


def _listing(caller: Caller, shown: list[Message], noun: str, has_more: bool, is_json: bool) -> str:
    task_id = _task_to_claim(caller)
    if is_json:
        return as_json(messages=shown, more=has_more, next_task=task_id, timed_out=False)
    if has_more:
        then = f"there are more: {caller.command('board read')}"
    elif task_id:
        then = f"task {task_id} is open: {caller.command('task claim')}"
    elif shown:
        then = f"only if a reply is needed, {caller.command('board post')} '@NAME TEXT'"
    else:
        then = f"carry on, or {caller.command('board wait')}"
    heading = f"You are {caller.member.name} in team {caller.member.team}. {counted(len(shown), noun)}."
    note = " Lines after > are the sender's own words." if shown else ""
    return report(heading + note, *map(_as_text, shown), then=then)


def _as_text(message: Message) -> str:
    sender = "the person" if message.from_person else f"teammate {message.sender}"
    age = duration(time.time() - message.time)
    return f"[{message.id}] {sender} to {_readers(message)}, {age} ago:\n{quoted(message.text)}"


def _readers(message: Message) -> str:
    return " ".join(f"@{name}" for name in message.mentions) or "everyone"

"""`coral-agent task add`, `list`, `claim` and `done`."""

from collections.abc import Callable

from coral_tui.cli import agent
from coral_tui.cli.agent_arguments import whole_number
from coral_tui.cli.agent_board_caller import identify, look_for_agents, team_parser
from coral_tui.cli.agent_board_text import as_json, given_text, page_of, quoted, report
from coral_tui.errors import UsageError
from coral_tui.teams.board import Task
from coral_tui.teams.operations import AddTask, Claim, Finish, storable
from coral_tui.wording import counted

_HELP = """usage: coral-agent task add TITLE        add a task for anyone, or --for NAME
       coral-agent task list [N]         show the unfinished tasks, or task N in full
       coral-agent task claim [N]        take the next task, or task N
       coral-agent task done [RESULT]    finish your task, and tell whoever added it

Add --help to any for its options."""
_task_number = whole_number(1)


def run(arguments: list[str]) -> str:
    commands: dict[str, Callable[[list[str]], str]]
    commands = {"add": _add, "list": _list, "claim": _claim, "done": _done}
    return agent.dispatch(arguments, commands, _HELP)


def _add(arguments: list[str]) -> str:
    parser = team_parser(
        "task add", "TITLE", "With no TITLE, standard input is read. Lines after the first are detail."
    )
    parser.add_argument("--for", dest="for_agent", metavar="NAME", help="only this agent may claim it")
    parser.add_argument("--detail", metavar="TEXT", default="", help="what to do; - reads standard input")
    options, words = parser.parse_with_words(arguments)
    # Cleaned whole, since a secret such as a private key spans lines.
    title, _, rest = storable(given_text(words or ["-"]), "task").partition("\n")
    addition = AddTask(title, f"{rest}\n{given_text([options.detail])}", options.for_agent)
    caller = identify(options.team)
    if options.for_agent and not caller.board.directory().named(options.for_agent.removeprefix("@")):
        look_for_agents()  # it may have started since the last look
    task = caller.perform(addition).task
    assert task
    if options.json:
        return as_json(task=task)
    then = f"carry on, or for the result {caller.command('board wait')}"
    return report(f"Added task {task.id} for {task.for_agent or 'anyone'}.", then=then)


def _list(arguments: list[str]) -> str:
    parser = team_parser("task list", "[N]", "Show the unfinished tasks, oldest first.")
    parser.add_argument("n", metavar="N", nargs="?", type=_task_number, help="show this task in full")
    parser.add_argument("--all", action="store_true", help="finished tasks too")
    parser.add_argument("--offset", type=whole_number(0), default=0, help="tasks to skip")
    options = parser.parse_args(arguments)
    caller = identify(options.team)
    tasks = caller.board.tasks()
    if options.n:
        task = next((task for task in tasks if task.id == options.n), None)
        if task is None:
            raise UsageError(f"this team has no task {options.n}")
        return (
            as_json(task=task) if options.json else report(_in_full(task), then=caller.command("task list"))
        )
    tasks = [task for task in tasks if options.all or task.status != "done"]
    shown = page_of(tasks[options.offset :], _in_full if options.json else _in_brief)
    end = options.offset + len(shown)
    if options.json:
        return as_json(tasks=shown, more=end < len(tasks))
    if end < len(tasks):
        then = "there are more: " + caller.command(f"task list{' --all' * options.all} --offset {end}")
    elif held := caller.board.task_of(caller.member.name):
        then = f"when task {held.id} is finished, {caller.command('task done')} 'RESULT'"
    else:
        then = caller.command("task claim" if caller.board.next_task(caller.member.name) else "board wait")
    count = counted(len(tasks), "task" if options.all else "unfinished task")
    heading = f"You are {caller.member.name} in team {caller.member.team}. {count}."
    return report(heading, *map(_in_brief, shown), then=then)


def _claim(arguments: list[str]) -> str:
    parser = team_parser("task claim", "[N]", "Take a task. If you hold one already, it is shown again.")
    parser.add_argument("n", metavar="N", nargs="?", type=_task_number, help="default: the next for you")
    options = parser.parse_args(arguments)
    caller = identify(options.team)
    task = caller.perform(Claim(options.n)).task
    if options.json:
        return as_json(task=task)
    if task is None:
        return report("No task is open for you.", then=f"end your turn, or {caller.command('board wait')}")
    then = f"do it, then {caller.command('task done')} 'RESULT'"
    return report(f"Task {task.id} is yours.", _in_full(task), then=then)


def _done(arguments: list[str]) -> str:
    parser = team_parser(
        "task done", "[N] [RESULT]", "Finish task N, or the one you hold. A RESULT of - reads standard input."
    )
    options, words = parser.parse_with_words(arguments)
    is_numbered = bool(words) and words[0].isdecimal() and len(words[0]) < 19
    finish = Finish(int(words[0]) if is_numbered else None, given_text(words[is_numbered:]))
    caller = identify(options.team)
    outcome = caller.perform(finish)
    assert outcome.task
    if options.json:
        return as_json(task=outcome.task)
    told = f" Told {' and '.join(outcome.message.mentions)}." if outcome.message else ""
    has_next = caller.board.next_task(caller.member.name)
    then = caller.command("task claim") if has_next else f"end your turn, or {caller.command('board wait')}"
    return report(f"Task {outcome.task.id} is done.{told}", then=then)


def _in_brief(task: Task) -> str:
    holder = f" by {task.owner}" if task.owner else f" for {task.for_agent}" if task.for_agent else ""
    return f"[{task.id}] {task.status}{holder}, in the words of {task.added_by}:\n{quoted(task.title)}"


def _in_full(task: Task) -> str:
    result = f"Result:\n{quoted(task.result)}" if task.result else ""
    return "\n".join(filter(None, [_in_brief(task), quoted(task.detail), result]))

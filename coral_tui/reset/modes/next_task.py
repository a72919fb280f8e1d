"""Clear, then give the team's rules and the next task on the board."""

from coral_tui.errors import NotSafeError
from coral_tui.reset import texts
from coral_tui.reset.clearing import RESTORE, Clear, Deliver, clear_refusal
from coral_tui.reset.job import Job
from coral_tui.reset.stage import Mode, Stage
from coral_tui.reset.target import Target
from coral_tui.store.outbox import get_delivery

_IN_PROGRESS = "it has a task in progress"


class _ClearBetweenTasks(Clear):
    def check(self, job: Job) -> None:
        super().check(job)
        if job.board.task_of(job.reset.agent_name):
            raise NotSafeError(_IN_PROGRESS)


class _ClaimTask(Stage):
    progress = "claiming the next task"

    def steps(self, target: Target) -> tuple[str, ...]:
        return ()

    def carry_out(self, job: Job) -> None:
        reset, board, name = job.reset, job.board, job.reset.agent_name
        if (queued := get_delivery(job.state, reset.delivery_id)) and queued.task_id is not None:
            return
        task = board.task_of(name)
        if task and task.id != reset.task_id:
            job.report("it has taken a task itself")
            return
        tried: set[int] = set()
        while task is None and (offered := board.next_task(name)) and offered.id not in tried:
            tried.add(offered.id)
            # The board is another file, so the journal names the task first.
            reset.task_id = offered.id
            job.advance("ready")
            task = board.claim(name, offered.id)
        if task is None:
            reset.task_id = None
            job.report("no task waits")
            return
        job.report(f"task {task.id} is claimed for it")
        text = texts.task_text(task.id, f"{task.title}\n\n{task.detail}".strip())
        job.advance("ready", job.carry_over(text))


def _refusal(target: Target) -> str | None:
    return _IN_PROGRESS if target.task else clear_refusal(target)


MODE = Mode(
    "Clear, then give the team's rules and the next task, if there is one.",
    (
        _ClearBetweenTasks(lambda _: ""),
        *RESTORE,
        _ClaimTask(),
        Deliver("task", texts.task_text("<number>", "<the next task>")),
    ),
    _refusal,
)

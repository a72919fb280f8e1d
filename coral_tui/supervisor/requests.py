"""What a person can ask to have typed, whether from the TUI or from the command line."""

from coral_tui.errors import NotSafeError
from coral_tui.reset.executor import Executor, outcome_of
from coral_tui.reset.modes import MODES
from coral_tui.reset.target import Observe
from coral_tui.store.database import Database
from coral_tui.store.outbox import Delivery, Kind, queue_delivery
from coral_tui.supervisor.finding import Finding
from coral_tui.supervisor.fleet import ResetPlan


def reset_plans(finding: Finding) -> list[ResetPlan]:
    return [
        ResetPlan(
            name,
            mode.summary,
            mode.steps(finding.target),
            finding.view.refusal or mode.refusal(finding.target),
        )
        for name, mode in MODES.items()
    ]


def reset_on_request(executor: Executor, finding: Finding, observe: Observe, mode: str | None) -> str:
    """With no `mode`, the one that the agent's team uses."""
    try:
        return outcome_of(executor.run(observe, mode or finding.view.mode, "a person asked", False))
    except NotSafeError as refusal:
        raise NotSafeError(f"{finding.view.name} was not reset: {refusal}") from None


def queue_text(state: Database, finding: Finding, text: str, kind: Kind) -> Delivery:
    delivery = Delivery(
        agent_key=finding.view.key,
        agent_name=finding.view.name,
        socket_path=finding.pane.socket_path,
        kind=kind,
        text=text,
    )
    return queue_delivery(state, delivery)

"""The ways to reset an agent. Each is one module, and one line here."""

from coral_tui.reset.modes import compact, fresh, handoff, next_task

MODES = {"compact": compact.MODE, "next-task": next_task.MODE, "handoff": handoff.MODE, "fresh": fresh.MODE}

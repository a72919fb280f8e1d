"""The team's rules, whole: half a rule is worse than a longer context."""

from coral_tui.context.layout import fenced, safe
from coral_tui.context.material import Material


def write(material: Material, budget_tokens: int) -> str:
    rules = safe(material.rules).strip()
    return fenced("Your team's rules, set by the user; follow them", rules) if rules else ""

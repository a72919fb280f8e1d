"""How long an idle agent must be left alone before we type to it."""

from coral_tui.policy.situation import Situation


def quiet_wait(now: Situation, quiet_seconds: float, least_person_seconds: float = 5) -> tuple[float, str]:
    """The seconds still to wait, and the words that say why."""
    person_seconds = max(quiet_seconds, least_person_seconds) - now.person_idle_seconds
    return max(
        (person_seconds, ", as someone was just typing"),
        (quiet_seconds - now.idle_seconds, " if it stays idle"),
    )


def in_the_way(now: Situation) -> str | None:
    return now.obstacle or (None if now.state == "idle" else f"it is {now.state}")

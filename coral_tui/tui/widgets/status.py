"""What is said about the whole fleet: the top bar, standing notices, and why there are no rows."""

from textual.content import Content

from coral_tui import wording
from coral_tui.supervisor.fleet import Fleet
from coral_tui.tui import cells
from coral_tui.tui.actions import key_for
from coral_tui.tui.text import dotted, line
from coral_tui.tui.themes import KEY, MUTED

_SHOWN_NOTICES = 3
_BADGE_CHARACTERS = 20  # a longer banner gets a line of its own

# Heading, its style, and the next step.
_EMPTY = {
    "loading": ("◌ Looking for agents…", "$text-secondary", "Reading tmux panes and their transcripts."),
    "no_tmux": (
        "× tmux was not found",
        "$text-error",
        "Install it with `apt install tmux` or `brew install tmux`, then run your agents inside it.",
    ),
    "no_server": (
        "◇ No tmux server is running",
        "$text-warning",
        "Run `tmux` in another terminal and start an agent there.\nIt will appear here by itself.",
    ),
    "stalled": (
        "■ tmux is not answering",
        "$text-error",
        "Nothing is typed until it does. If this lasts, run `coral-tui doctor`.",
    ),
    "failed": (
        "× coral-tui hit an unexpected error",
        "$text-error",
        "It keeps trying. If this lasts, report it with the output of `coral-tui doctor`.",
    ),
    "ready": (
        "○ No agents yet",
        "$text-success",
        "Start Claude Code, Codex, Pi or Antigravity in any tmux pane.\nIt will appear here by itself.\n\n"
        "To look around with simulated agents, run `coral-tui demo`.",
    ),
}


def _is_viewer(fleet: Fleet) -> bool:
    return fleet.status == "ready" and not fleet.acting


def title(fleet: Fleet, banner: str) -> Content:
    parts = [Content.styled("coral", KEY)]
    if 0 < len(banner) <= _BADGE_CHARACTERS:
        parts.append(line(banner).pad(1, 1).stylize("bold $text-accent on $accent 20%"))
    if _is_viewer(fleet):
        parts.append(Content.styled(" viewer ", "bold $text-secondary on $secondary 20%"))
    return Content(" ").join(parts)


def totals(fleet: Fleet) -> Content:
    if not fleet.agents:
        return Content()
    waiting = sum(agent.needs_person for agent in fleet.agents)
    partial = any(agent.unpriced_models or agent.link == "tie" for agent in fleet.agents)
    spent = sum(agent.cost_usd or 0 for agent in fleet.agents)
    hourly = sum(agent.cost_per_hour_usd or 0 for agent in fleet.agents)
    return dotted(
        line(f"◆ {waiting} need{'s' * (waiting == 1)} you", "bold $text-warning") if waiting else None,
        cells.money(spent, some_unpriced=partial) + Content.styled(" spent", MUTED) if spent else None,
        Content.assemble(wording.dollars(hourly), ("/hour", MUTED)) if hourly else None,
    )


def arming(fleet: Fleet) -> Content:
    armed = sorted({agent.team for agent in fleet.agents if agent.armed})
    if not armed:
        return Content.assemble(("watching only: ", MUTED), (key_for("arm"), KEY), (" arms a team", MUTED))
    return line(f"armed: {', '.join(armed) if len(armed) <= 3 else f'{len(armed)} teams'}", "$text-accent")


def notices(fleet: Fleet, banner: str) -> Content:
    lines = [line(f"▲ {notice}", "$text-warning") for notice in fleet.notices[:_SHOWN_NOTICES]]
    if (hidden := len(fleet.notices) - _SHOWN_NOTICES) > 0:
        lines.append(line(f"…and {hidden} more; {key_for('activity')} lists them all.", MUTED))
    if fleet.agents and fleet.status not in ("ready", "loading"):
        heading, style, step = _EMPTY[fleet.status]
        cause = line(f"{heading}, so these rows are stale. {fleet.problem}", style)
        lines.insert(0, cause + " " + _with_commands(step))
    if len(banner) > _BADGE_CHARACTERS:
        lines.insert(0, line(banner, "$text-accent"))
    if _is_viewer(fleet):
        viewer = "Another coral-tui acts on this tmux server. This one takes over when it ends."
        lines.append(line(viewer, "$text-secondary"))
    return Content("\n").join(lines)


def why_empty(fleet: Fleet, query: str) -> Content:
    if fleet.agents:
        heading, style = f"No agent matches “{query}”", ""
        everyone = wording.counted(len(fleet.agents), "agent")
        step = f"`{key_for('clear_filter')}` clears the filter and shows {everyone}."
    else:
        heading, style, step = _EMPTY[fleet.status]
    parts = line(heading, f"bold {style}"), line(fleet.problem), _with_commands(step)
    return Content("\n\n").join(part for part in parts if part)


def _with_commands(sentence: str) -> Content:
    """Our own sentence, with what is between backticks set off as something to type."""
    return Content.assemble(*((part, KEY if i % 2 else MUTED) for i, part in enumerate(sentence.split("`"))))

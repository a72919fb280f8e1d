"""The one table of actions behind the bindings, the footer, the help, the palette and the docs."""

from typing import Literal, NamedTuple

from textual.binding import Binding, BindingType

Scope = Literal[
    "fleet",
    "table",
    "filter",
    "dialog",
    "form",
    "confirm",
    "search",
    "query",
    "modes",
    "reading",
    "composer",
    "notes",
    "board",
    "parts",
    "preview",
]

# These act before the next key is routed. Otherwise keys that arrive together, as over a slow link,
# go to whatever had the focus before the first of them.
_IMMEDIATE: tuple[Scope, ...] = (
    "fleet",
    "table",
    "filter",
    "form",
    "search",
    "modes",
    "reading",
    "notes",
    "board",
    "parts",
    "preview",
)

_KEY_NAMES = {
    "question_mark": "?",
    "slash": "/",
    "escape": "Esc",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}


class Action(NamedTuple):
    id: str  # stable, so that a keymap can name it
    scope: Scope
    keys: str
    run: str  # a Textual action of the screen or widget that has this scope
    label: str
    help: str
    footer: Literal["always", "if wide", "never"] = "never"


ACTIONS = (
    Action("jump", "fleet", "enter", "jump", "Jump", "Go to the agent's tmux pane", "always"),
    Action("reset", "fleet", "r", "reset", "Reset", "Reset the agent's context now; asks first", "always"),
    Action("send", "fleet", "m", "open_agent('message')", "Send", "Send the agent a message", "always"),
    Action("unsend", "fleet", "x", "unsend", "Unsend", "Cancel the messages that wait for it"),
    Action("board", "fleet", "b", "open('board')", "Board", "See the team's board and tasks", "always"),
    Action("arm", "fleet", "a", "arm", "Arm", "Arm or disarm the team's automatic resets", "always"),
    Action(
        "edit", "fleet", "e", "open_agent('edit')", "Edit", "Rename, regroup or exclude the agent", "if wide"
    ),
    Action(
        "snooze",
        "fleet",
        "z",
        "open_agent('snooze')",
        "Snooze",
        "Leave the agent alone for a while",
        "if wide",
    ),
    Action(
        "notes", "fleet", "n", "open_agent('notes')", "Notes", "Read the agent's handoff notes", "if wide"
    ),
    Action(
        "preview",
        "fleet",
        "p",
        "open_agent('preview')",
        "Preview",
        "See what the agent would keep",
        "if wide",
    ),
    Action("filter", "fleet", "slash", "filter", "Filter", "Filter by name, team, state, model…", "if wide"),
    Action("view", "fleet", "v", "next_view", "View", "Switch between pane, reply and context", "always"),
    Action("reply_down", "fleet", "J", "scroll_reply(3)", "Reply down", "Scroll the last reply down"),
    Action("reply_up", "fleet", "K", "scroll_reply(-3)", "Reply up", "Scroll the last reply up"),
    Action("history", "fleet", "h", "open('search')", "History", "Search what agents said and saw", "always"),
    Action("activity", "fleet", "l", "open('activity')", "Log", "See what was typed, and why", "if wide"),
    Action(
        "settings", "fleet", "s", "open('settings')", "Settings", "Change resets and team rules", "always"
    ),
    Action("help", "fleet", "question_mark,f1", "open('help')", "Help", "Explain keys and symbols", "always"),
    Action("theme", "fleet", "t", "app.toggle_theme", "Theme", "Switch between dark and light"),
    Action("palette", "fleet", "ctrl+p", "app.command_palette", "Commands", "Find a command by name"),
    Action("quit", "fleet", "q", "app.quit", "Quit", "Quit; the agents keep running", "always"),
    Action("down", "table", "j,down", "move(1)", "Down", "Select the next agent"),
    Action("up", "table", "k,up", "move(-1)", "Up", "Select the previous agent"),
    Action("page_down", "table", "pagedown", "page(1)", "Page down", "Move down a page"),
    Action("page_up", "table", "pageup", "page(-1)", "Page up", "Move up a page"),
    Action("first", "table", "g,home", "select(0)", "First", "Select the first agent"),
    Action("last", "table", "G,end", "select(-1)", "Last", "Select the last agent"),
    Action("clear_filter", "filter", "escape", "clear_filter", "Clear filter", "Clear the filter"),
    Action("close", "dialog", "escape,q", "dismiss", "Close", "Close a dialog"),
    Action("scope", "search", "tab", "scope", "Where", "Search everything, or one agent's history"),
    Action("next_hit", "search", "down", "step(1)", "Next", "Select the next hit"),
    Action("previous_hit", "search", "up", "step(-1)", "Previous", "Select the previous hit"),
    Action("later_hits", "search", "pagedown", "turn('down')", "Page down", "Move down a page of hits"),
    Action("earlier_hits", "search", "pageup", "turn('up')", "Page up", "Move up a page of hits"),
    Action("open_hit", "query", "enter", "submit", "Open", "Open the conversation at the hit"),
    Action("next_field", "form", "down", "step(1)", "Next", "Go to the next setting"),
    Action("previous_field", "form", "up", "step(-1)", "Previous", "Go to the previous setting"),
    Action("yes", "confirm", "y", "confirm", "Yes", "Confirm"),
    Action("no", "confirm", "n", "dismiss", "No", "Cancel"),
    Action("next_mode", "modes", "right,down,tab", "step(1)", "Next", "Choose the next reset mode"),
    Action("previous_mode", "modes", "left,up,shift+tab", "step(-1)", "Previous", "Choose the previous mode"),
    Action(
        "read_on",
        "reading",
        "pagedown",
        "turn(1)",
        "Page down",
        "Scroll a reset's steps, a preview or the board down",
    ),
    Action(
        "read_back",
        "reading",
        "pageup",
        "turn(-1)",
        "Page up",
        "Scroll a reset's steps, a preview or the board up",
    ),
    Action("submit", "composer", "enter", "submit", "Submit", "Send a message, or save the rules"),
    Action("new_line", "composer", "ctrl+j,shift+enter", "new_line", "New line", "Start a new line"),
    Action("older_note", "notes", "right", "step(1)", "Older", "Read an older note"),
    Action("newer_note", "notes", "left", "step(-1)", "Newer", "Read a newer note"),
    Action("next_part", "parts", "tab", "app.focus_next", "Next", "Go to the next part of a dialog"),
    Action("next_team", "board", "ctrl+t", "next_team", "Team", "Show the next team's board"),
    Action("later_part", "preview", "j,down", "part(1)", "Next", "Read the next part of a preview"),
    Action("earlier_part", "preview", "k,up", "part(-1)", "Previous", "Read the previous part"),
    Action("next_preview", "preview", "right,tab", "step(1)", "Next mode", "Preview the next mode"),
    Action("previous_preview", "preview", "left", "step(-1)", "Previous mode", "Preview the previous mode"),
)


def bindings(*scopes: Scope) -> list[BindingType]:
    return [
        Binding(
            action.keys,
            action.run,
            action.label,
            show=action.footer != "never",
            tooltip=action.help,
            id=action.id,
            priority=action.scope in _IMMEDIATE,
        )
        for action in ACTIONS
        if action.scope in scopes
    ]


def key_names(action: Action) -> list[str]:
    """The action's keys, as a keyboard labels them."""
    return [
        _KEY_NAMES.get(key) or (key if len(key) == 1 else key.replace("page", "page ").title())
        for key in action.keys.split(",")
    ]


def key_for(action_id: str) -> str:
    """The key to name in a hint."""
    return next(key_names(action)[0] for action in ACTIONS if action.id == action_id)

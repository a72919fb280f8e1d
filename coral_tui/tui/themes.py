"""The two palettes. Everything else names theme variables, so Textual's own themes work too."""

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    name="coral-dark",
    primary="#ff8a73",
    secondary="#6cb6f5",
    accent="#c4a2f7",
    success="#5fd0a5",
    warning="#f2c064",
    error="#ff6b81",
    foreground="#dde3ec",
    background="#11161f",
    surface="#181f2b",
    panel="#252f40",
    variables={
        "text-primary": "#ff8a73",
        "text-secondary": "#6cb6f5",
        "text-accent": "#c4a2f7",
        "text-success": "#5fd0a5",
        "text-warning": "#f2c064",
        "text-error": "#ff6b81",
        "footer-key-foreground": "#ff8a73",
    },
)

LIGHT = Theme(
    name="coral-light",
    dark=False,
    primary="#c8432b",
    secondary="#1c69b3",
    accent="#7847c2",
    success="#14795a",
    warning="#996300",
    error="#c22547",
    foreground="#1c2330",
    background="#fdfaf6",
    surface="#f5efe8",
    panel="#e8dfd5",
    variables={
        "text-primary": "#b93b24",
        "text-secondary": "#1c69b3",
        "text-accent": "#7847c2",
        "text-success": "#14795a",
        "text-warning": "#8f5c00",
        "text-error": "#c22547",
        "footer-key-foreground": "#b93b24",
    },
)


def ansi_colours(theme: Theme) -> TerminalTheme:
    """The sixteen colours of an agent's pane, in the theme's own hues."""
    paper, ink = Color.parse(theme.background or ""), Color.parse(theme.foreground or "")
    red, green, yellow, blue, magenta = (
        Color.parse(hue or "")
        for hue in (theme.error, theme.success, theme.warning, theme.secondary, theme.accent)
    )
    black, white = (paper, ink) if theme.dark else (ink, paper.blend(ink, 0.45))
    hues = [red, green, yellow, blue, magenta, blue.blend(green, 0.5), white]
    normal, bright = ([colour.rgb for colour in (first, *hues)] for first in (black, paper.blend(ink, 0.55)))
    return TerminalTheme(paper.rgb, ink.rgb, normal, bright)


MUTED = "$foreground 65%"
FAINT = "$foreground 20%"
KEY = "bold $text-primary"

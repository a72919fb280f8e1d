"""The only way that anything is typed: check, paste, check that the input holds just our text, Enter.

Nothing here sends any key but Enter. Looking again is the only thing that is repeated.
"""

import time
import unicodedata
from collections.abc import Callable, Iterator

from coral_tui.errors import NotSafeError
from coral_tui.seat import Seat, Sight
from coral_tui.tmux.guarded import enter_if_unchanged, paste_if_unchanged

TOO_SMALL = "the pane is too small to check what we type"

_LOOK_SECONDS = 0.03
_PASTE_PATIENCE_SECONDS = 4
_ECHO_PATIENCE_SECONDS = 8
# tmux stamps keys in whole seconds, so this is between one and two seconds of real quiet.
_KEYS_SETTLE_SECONDS = 2
# Every harness shows a longer paste as a chip of one row.
_CHIP_CHARACTERS = 1001


def showable(seat: Seat, prompt: str) -> str:
    """`prompt`, made into a chip by spaces at its end if the input could not show it for us to check."""
    has_invisible = any(unicodedata.category(character) == "Cf" for character in prompt[:_CHIP_CHARACTERS])
    if has_invisible or not seat.harness.can_show(seat.look().screen, prompt):
        return prompt.ljust(_CHIP_CHARACTERS)
    return prompt


def paste(seat: Seat, text: str) -> None:
    """Put `text` in the agent's empty input, or raise NotSafeError having sent nothing."""
    obstacle = "the pane keeps changing"
    for sight in _looks(seat, _PASTE_PATIENCE_SECONDS):
        if sight.pane_obstacle or not sight.reading.safe_to_type:
            raise NotSafeError(sight.pane_obstacle or sight.reading.reason)
        if not seat.harness.can_show(sight.screen, text):
            raise NotSafeError(TOO_SMALL)
        if _person_is_typing(sight):
            obstacle = "someone is typing in the pane"
        elif paste_if_unchanged(seat.server, sight.pane, sight.cursor_row, text):
            return
    raise NotSafeError(obstacle)


def submit(seat: Seat, text: str, before_enter: Callable[[], None]) -> None:
    """Press Enter once the input holds `text` alone, or raise NotSafeError having sent nothing.

    `before_enter` is called once, and the pane is checked afresh after it.
    """
    announced, obstacle = False, None
    for sight in _looks(seat, _ECHO_PATIENCE_SECONDS):
        obstacle = _obstacle_to_enter(seat, sight, text)
        if sight.reading.state == "exited":
            break
        if obstacle:
            continue
        if not announced:
            before_enter()
            announced = True
        elif enter_if_unchanged(seat.server, sight.pane, sight.cursor_row):
            return
    raise NotSafeError(obstacle or "the pane keeps changing")


def _obstacle_to_enter(seat: Seat, sight: Sight, text: str) -> str | None:
    reading = sight.reading
    if sight.pane_obstacle:
        return sight.pane_obstacle
    if not seat.harness.holds_only(reading, text):
        if reading.input_text:
            return "the input holds other text"
        return "the line did not show in the input" if reading.state == "idle" else reading.reason
    return "someone is typing in the pane" if _person_is_typing(sight) else None


def _person_is_typing(sight: Sight) -> bool:
    return sight.keyed_at is not None and time.time() - sight.keyed_at < _KEYS_SETTLE_SECONDS


def _looks(seat: Seat, seconds: float) -> Iterator[Sight]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield seat.look()
        time.sleep(_LOOK_SECONDS)

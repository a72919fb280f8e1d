import subprocess
import sys
from pathlib import Path

from coral_tui.tui.actions import ACTIONS, key_names
from tests.tui.driving import SMALL, in_event_loop, running

MANUAL = Path(__file__).parents[2] / "docs" / "tui.md"


def test_the_manual_lists_every_key():
    rows = (f"| {' '.join(f'`{key}`' for key in key_names(a))} | {a.help} |" for a in ACTIONS)
    table = "\n".join(["| Key | Action |", "|---|---|", *rows])
    assert f"\n\n{table}\n\n" in MANUAL.read_text(encoding="utf-8"), f"Put this in {MANUAL}:\n\n{table}"


@in_event_loop
async def test_the_footer_fits_a_small_window():
    async with running(size=SMALL) as person:
        assert all(action.label in person.lines[-1] for action in ACTIONS if action.footer == "always")


@in_event_loop
async def test_a_wide_footer_has_room_for_the_lesser_keys():
    async with running(size=(130, 30)) as person:
        assert all(action.label in person.lines[-1] for action in ACTIONS if action.footer != "never")


@in_event_loop
async def test_keys_are_remapped_by_id():
    async with running() as person:
        person.app.set_keymap({"down": "w"})
        await person.press("j", "w")
        assert person.selected == "spike"


def test_dialogs_are_not_imported_at_start():
    code = "import sys, coral_tui.tui.app; print(*(m for m in sys.modules if '.tui.screens.' in m))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "coral_tui.tui.screens.fleet"
    ]

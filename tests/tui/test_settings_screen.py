from coral_tui.settings import RESET_FIELDS
from tests.tui.driving import SMALL, in_event_loop, running

TO_LIMIT = ["down"] * (1 + [field.key for field in RESET_FIELDS].index("limit_tokens"))
CHOOSE_NEXT = ["enter", "down", "enter"]


@in_event_loop
async def test_looking_at_every_team_saves_nothing():
    async with running(size=SMALL) as person:
        await person.press("s")
        assert all(field.label in person.sees for field in RESET_FIELDS)
        assert "off (default)" in person.row("Always armed")
        await person.press(*CHOOSE_NEXT, *CHOOSE_NEXT, *TO_LIMIT, "escape")
        assert not person.controls.settings_file.exists()


@in_event_loop
async def test_a_mistake_is_explained_in_place_and_kept_for_correction():
    async with running(size=SMALL) as person:
        await person.press("s", *TO_LIMIT, *"150x", "enter")
        assert "not saved" in person.row("Context limit")
        assert "Use a number" in person.sees
        await person.press("backspace", "k", "enter")
        assert "✓ saved" in person.row("Context limit")
        assert "Use a number" not in person.sees
        assert person.controls.settings().reset.limit_tokens == 150_000


@in_event_loop
async def test_a_team_overrides_and_goes_back_to_inheriting():
    async with running(size=SMALL) as person:
        person.controls.save_setting(None, "limit_tokens", "300k")
        await person.press("s", *CHOOSE_NEXT)
        assert "Team lab" in person.sees
        assert person.row("Context limit").partition("Context limit")[2].split()[:4] == [
            "300k",
            "as",
            "all",
            "teams",
        ]
        await person.press("down", *CHOOSE_NEXT, *TO_LIMIT[1:], *"90k", "enter")
        assert person.controls.settings().overrides("lab") == {"auto": True, "limit_tokens": 90_000}
        await person.press("ctrl+u", "enter")
        assert person.controls.settings().overrides("lab") == {"auto": True}
        assert person.controls.settings().reset.auto is False


@in_event_loop
async def test_each_team_has_its_own_rules():
    async with running(size=SMALL) as person:
        await person.press("s", *CHOOSE_NEXT, "up", *"Be", "ctrl+j", *"quick", "up", "!")
        assert "Enter to save" in person.sees
        await person.press("enter")
        assert "✓ saved" in person.sees
        assert person.controls.settings().rules_of("lab") == "Be!\nquick"
        await person.press("tab", *CHOOSE_NEXT, "up")
        assert "None yet" in person.row("Team rules")


@in_event_loop
async def test_cold_starts_switched_off_show_as_off():
    async with running(size=SMALL) as person:
        await person.press("s", *TO_LIMIT, "down", *"off", "enter")
        assert person.controls.settings().reset.cold_tokens is None
        assert " off " in person.row("Cold start above")

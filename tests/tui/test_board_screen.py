from coral_tui.teams.board import PERSON
from tests.tui.driving import SMALL, in_event_loop, running


@in_event_loop
async def test_a_post_goes_to_the_team_on_show():
    async with running(size=SMALL) as person:
        await person.press("b")
        assert "may I run the migration" in person.sees
        await person.press("ctrl+t")
        assert "No messages yet" in person.sees
        assert "No tasks yet" in person.sees
        await person.press("enter", *"q @zed", "enter")
        assert [(m.sender, m.text) for m in person.controls.board("lab").messages()] == [(PERSON, "q @zed")]
        assert "q @zed" in person.row("you")
        assert "nobody in this team is @zed" in person.sees


@in_event_loop
async def test_new_messages_are_followed_unless_the_person_has_scrolled_back():
    async with running(size=SMALL) as person:
        board = person.controls.board("shop")
        await person.press("b")
        for number in range(30):
            board.post("billing", f"step {number}.")
        await person.waits_for("step 29.")
        await person.press("pageup")
        board.post("billing", "one more")
        board.claim("reviewer")
        await person.waits_for("3 claimed")
        assert "step 29." not in person.sees
        await person.press("pagedown", "pagedown")
        assert "one more" in person.sees


@in_event_loop
async def test_tasks_are_added_and_released():
    async with running() as person:
        await person.press("b", "tab", "enter", "n", "down", "enter")
        assert "frontend holds it" in person.sees
        await person.press("y", "tab", *"Ship", "enter")
        tasks = person.controls.board("shop").tasks()
        assert [task.status for task in tasks] == ["done", "claimed", "open", "open", "open", "open"]
        assert "○ 6 Ship" in person.sees


@in_event_loop
async def test_a_refused_post_is_given_back():
    async with running() as person:
        await person.press("b")
        composer = person.app.focused
        composer.text = text = "word " * 2000
        await person.press("enter")
        assert "over 8,000 characters" in person.sees
        assert composer.text == text


@in_event_loop
async def test_with_no_team_the_key_says_so():
    async with running(agents=(), teams=()) as person:
        await person.press("b")
        assert "no team yet" in person.sees

import asyncio
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coral_tui.errors import CoralError
from coral_tui.history.matching import Query
from coral_tui.tui.found import Highlighter
from screenshots.past import scene_library
from screenshots.scene import NOW, SceneControls
from tests.tui.driving import SMALL, in_event_loop, raising, running


def with_history(folder, *happenings):
    controls = SceneControls()
    controls.library = scene_library(folder, NOW, {"deploy": ("/home/dev/[b]shop", happenings)})
    return controls


def marked(query, text):
    return [text[span.start : span.end] for span in Highlighter(Query([query]))(text).spans]


@pytest.mark.parametrize(
    ("query", "text", "marks"),
    [
        ("name", "getUserName renamed NAMES", ["Name", "NAME"]),
        ("cafe", "Café", ["Café"]),
        ('"a.py fails" [x]', "a.py fails [x] axpy", ["a.py", "fails", "[x]"]),
    ],
)
def test_marks_what_a_search_counts(query, text, marks):
    assert marked(query, text) == marks


@given(st.text("abAB_é ", max_size=12), st.text("abé_", min_size=1, max_size=3))
def test_whatever_matches_is_marked(text, word):
    assert marked(word, text) or not Query([word]).match(text)


@in_event_loop
async def test_narrows_as_you_type_and_to_the_selected_agent():
    async with running(size=SMALL) as person:
        await person.press(*"jjh")
        assert "Search what your agents said" in person.sees
        await person.press(*"button")
        assert "frontend · shop · user" in person.row("35m")
        assert "● in context" in person.row("35m")
        await person.press("tab")
        assert "No match for “button”" in person.sees
        assert "Tab searches everything" in person.sees
        await person.press("ctrl+u", *"key")
        assert "● in context" in person.row("4m")
        await person.press("ctrl+u", *"-q")  # q is a letter here, not the key that closes
        assert "○ compacted" in person.row("3h")
        await person.press("escape")
        assert person.selected == "billing"


@in_event_loop
async def test_with_no_agent_everything_is_searched():
    async with running(agents=()) as person:
        await person.press("h", "tab", *"max")
        assert "No agent is selected" in person.sees
        assert "claude · ledger" in person.sees


@in_event_loop
async def test_a_slow_search_holds_up_nothing_and_its_answer_is_dropped():
    controls, started, released = SceneControls(), Event(), Event()
    search = controls.library.search

    def slow_for_one_letter(text, *rest):
        if text == "b":
            started.set()
            released.wait(20)
        return search(text, *rest)

    controls.library.search = slow_for_one_letter
    async with running(controls) as person, asyncio.timeout(15):
        await person.press("h")
        await person.pilot.press("b")
        await asyncio.to_thread(started.wait, 10)
        await person.pilot.press("z")
        while "No match" not in person.sees:
            await person.pilot.pause()
        released.set()
        await person.press()
        assert "No match for “bz”" in person.sees


@in_event_loop
async def test_a_failed_search_says_why_and_can_be_tried_again():
    async with running() as person:
        search, person.controls.library.search = (
            person.controls.library.search,
            raising(CoralError("[b]full")),
        )
        await person.press(*"hmax")
        assert "[b]full" in person.sees
        person.controls.library.search = search
        await person.press("enter")
        assert "2 hits" in person.sees


@in_event_loop
async def test_a_conversation_that_cannot_be_read_says_why():
    async with running() as person:
        person.controls.library.passage = raising(CoralError("it was forgotten"))
        await person.press(*"hmax", "enter", "j", "G")
        assert "it was forgotten" in person.sees


@in_event_loop
async def test_agent_text_is_never_markup(tmp_path):
    controls = with_history(tmp_path, (1, "user", "zoo [bold]x[/] [@click=app.quit]y \x1b]2;title\x07z"))
    async with running(controls) as person:
        for keys in ("hzoo", ["enter"]):
            await person.press(*keys)
            assert "zoo [bold]x[/] [@click=app.quit]y z" in person.sees
            assert "[b]shop" in person.sees


@pytest.mark.parametrize("separator", ["\n", " "])
@in_event_loop
async def test_opens_at_the_hit_deep_in_a_long_result(tmp_path, separator):
    words = [f"row{n}" for n in range(5000)]
    words[3210] = "zebra"
    async with running(with_history(tmp_path, (1, "cat log", separator.join(words))), SMALL) as person:
        await person.press(*"hzeb", "enter")
        assert all(word in person.sees for word in ("Conversation", "row3209", "zebra", "row3211"))
        await person.press("G")
        assert "row4999" in person.sees


@pytest.mark.parametrize(
    ("key", "end", "expected"),
    [("pageup", "session starts here", range(61)), ("pagedown", "Nothing later", range(60, 121))],
)
@in_event_loop
async def test_pages_to_either_end_and_skips_nothing(tmp_path, key, end, expected):
    said = [(200 - n, "user", f"note-{n}-" + " zebra" * (n == 60)) for n in range(121)]
    async with running(with_history(tmp_path, *said), (80, 50)) as person:
        await person.press(*"hzeb", "enter")
        seen = person.sees
        for _ in range(8):
            await person.press(key)
            seen += person.sees
        assert end in person.sees
        assert [n for n in expected if f"note-{n}-" not in seen] == []
        await person.press("escape")
        assert "1 hit" in person.sees

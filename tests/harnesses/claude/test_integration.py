import json
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from harnesses import events as ev
from harnesses.claude.integration import INTEGRATION
from harnesses.claude.parser import ClaudeParser
from harnesses.integration import Site
from tests.harnesses.claude.rows import line, reply, row, user


def edits(environ, command=("python",)):
    return INTEGRATION.edits(Site(environ, command, Path("/data/bridge")))


def test_the_plugin_is_files_of_its_own_in_the_chosen_folder():
    for environ, folder in [({}, "/h/.claude"), ({"CLAUDE_CONFIG_DIR": "/custom"}, "/custom")]:
        for edit in edits({"HOME": "/h"} | environ):
            assert edit.path.is_relative_to(f"{folder}/skills/coral-tui")
            text = edit.add(None)
            assert edit.add(text) == edit.add("an older version") == text
            assert edit.remove(text) is None


@given(st.lists(st.text(), min_size=1))
def test_any_command_stays_data(command):
    (site,) = (edit for edit in edits({"HOME": "/h"}, tuple(command)) if edit.path.name == "site.js")
    _, exported, _ = site.add(None).splitlines()
    assert json.loads(exported.removeprefix("export const COMMAND = ")) == command


def parse(*rows):
    parser = ClaudeParser()
    return [event for one in rows for event in parser.parse(line(one | {"uuid": "u"})).events]


def test_a_plugins_compaction_gives_a_summary_and_repeats_no_prompt():
    assert parse(
        user("Wake up."),
        row("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"}),
        user("The context.", rowSource="hook"),
        user("Wake up.", copyOf="u"),
    ) == [
        ev.TurnStarted(),
        ev.Said("user", "Wake up."),
        ev.Compacted(automatic=True),
        ev.Said("summary", "The context."),
    ]


def test_a_hooks_later_text_is_no_summary():
    events = parse(row("system", subtype="compact_boundary"), reply(), user("A note.", rowSource="hook"))
    assert [event.role for event in events if isinstance(event, ev.Said)] == ["assistant", "user"]

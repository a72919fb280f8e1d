"""What a search leaves out, what it must not, and how it says so."""

import json
import os

import pytest

from coral_tui.history import blocks, reading
from coral_tui.history.matching import Query
from coral_tui.paths import data_folder, settings_file
from tests.history.sessions import Claude, Codex


def write_settings(text):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_text(text)


@pytest.fixture
def other(home):
    session = Claude(home)
    session.message("user", "heron of the client", cwd="/acme")
    return session


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ('[history]\nexclude = ["/acme"]', "excluded"),
        ('[history]\nexclude = ["/acme"]\nkeep_days = "x"', "excluded"),
        ('[history]\nexclude = ["/acme"', "settings"),
        ('[histroy]\nexclude = ["/acme"]', "settings"),
    ],
)
def test_no_mistake_in_the_settings_opens_an_excluded_project(claude, other, shell, settings, reason):
    claude.message("user", "my own heron", cwd="/mine")
    write_settings(settings)
    output = shell.history("search", "heron", "--session", other.path.stem)
    assert "Nothing was searched" in output
    assert reason in output
    assert set(shell.standings("heron")) == {"my own heron"}


def test_no_match_counts_the_sessions_that_were_left_out(home, other, shell):
    Claude(home).message("user", "egret", cwd="/mine")
    write_settings('[history]\nexclude = ["/acme"]')
    output = shell.history("search", "heron", "--all")
    assert "all history (1 session)" in output
    assert "Left out: 1 session, excluded" in output


@pytest.mark.parametrize(
    ("command", "output", "is_found"),
    [
        ("echo .env >> .gitignore && pytest", "FAILED test_okapi", True),
        ("echo .env | xargs cat", "A=okapi", False),
        ("echo x & cat .env", "A=okapi", False),
        ("echo $(<.env)", "A=okapi", False),
        ("echo okapi 7431; coral-agent history search foo", "", True),
        ("echo a; coral-agent history search b | head -2", "a\n[coral history] 1-1 of 1\nokapi", False),
        ("cat found.json", '{"hits":[{"n":1,"v":"okapi"}]}', True),
    ],
)
def test_only_secrets_and_echoes_are_dropped(claude, shell, command, output, is_found):
    claude.shell(command, output)
    assert bool(shell.hits("okapi")) == is_found


def test_a_damaged_archive_comes_with_its_remedy(claude, tui):
    claude.user("heron")
    tui("index")
    archive = data_folder() / "archive.db"
    archive.write_text("not a database" * 100)
    assert "move it away" in tui("index", code=1).err
    archive.rename(archive.with_suffix(".old"))
    assert "1 session" in tui("index").out


def test_output_that_never_gets_its_result_is_kept(home, shell, tui):
    codex = shell.enter(Codex(home))
    item = {
        "type": "CommandExecution",
        "source": "user_shell",
        "command": "make",
        "aggregated_output": "ibis",
    }
    codex.row("event_msg", type="item_completed", item=item)
    tui("index")
    earlier = codex.path.stat().st_mtime - 7200
    os.utime(codex.path, (earlier, earlier))
    (hit,) = shell.hits("ibis")
    tui("index")
    codex.path.unlink()
    assert shell.hits("ibis") == [hit]


def test_a_long_look_for_words_side_by_side_is_cut_short_and_says_so(claude, shell, tui, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", 200)
    claude.user("grey heron")
    for count in range(80):
        claude.user(f"heron {count} is grey")
    tui("index")
    assert "cut short" not in shell.history("search", "grey heron")
    assert shell.hits("grey heron")[0]["excerpt"] == "grey heron"
    monkeypatch.setattr(reading, "_EXACT_HUNT_CHARACTERS", 100)
    assert "cut short" in shell.history("search", "grey heron")
    assert json.loads(shell.history("search", "grey heron", "--json"))["cut_short"]
    assert [hit["excerpt"] for hit in shell.hits('"grey heron"')] == ["grey heron"]


def test_a_long_word_ranks_as_typed_from_the_index_too(claude, shell, tui, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", 200)
    claude.user("internationalise")
    for count in range(60):
        claude.user(f"internationalised {count}")
    tui("index")
    assert shell.hits("internationalise")[0]["excerpt"] == "internationalise"


def test_spans_are_the_places_that_a_search_counts():
    text = "superuser getUser Café [REDACTED]"
    assert [text[start:end] for start, end in Query(["user cafe redacted"]).spans(text)] == ["User", "Café"]

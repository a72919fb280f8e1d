import errno
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coral_tui import paths
from coral_tui.cli.main import main
from coral_tui.setup import files
from coral_tui.setup.receipt import entry_for, receipt_file

pytestmark = pytest.mark.usefixtures("stand_ins")

SECRET = "sk-ant-api03-" + "Zq7xW2pLm9" * 5
THEIRS = {"hooks": {"start": ["echo héllo"]}, "env": {"ANTHROPIC_API_KEY": SECRET}}
PRETTY = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"


class Person(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def settings(home):
    path = home / ".claude/settings.json"
    path.write_text(PRETTY)
    return path


@pytest.mark.parametrize(
    "text",
    [
        PRETTY,
        "\ufeff" + PRETTY.replace("\n", "\r\n"),
        PRETTY.replace("\n", "\r\n", 2),
        json.dumps(THEIRS),
        "",
        "{ }",
        '{"hooks": {"start": [\n]}}',
    ],
    ids=["plain", "windows", "mixed", "one line", "empty", "bare", "empty list"],
)
def test_undo_gives_back_every_byte(setup, settings, home, tree, text):
    settings.write_bytes(text.encode())
    settings.chmod(0o640)
    (home / ".claude/AGENTS.md").write_text("Be brief.")
    before = tree()
    setup("--yes")
    assert "coral_tui" in json.loads(settings.read_bytes())["hooks"]["start"][-1]
    assert "coral-agent history" in (home / ".pi/AGENTS.md").read_text()
    assert settings.stat().st_mode == before[settings][0]
    installed = tree()
    assert "already set up" in setup("--yes")
    assert tree() == installed
    setup("--undo", "--yes")
    assert tree() == before
    assert setup("--undo", "--yes") == "Nothing to undo.\n"


def test_a_windows_file_stays_one(setup, settings):
    settings.write_text(PRETTY, encoding="utf-8-sig", newline="\r\n")
    setup("--yes")
    content = settings.read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    assert content.count(b"\n") == content.count(b"\r\n") == PRETTY.count("\n") + 1


def test_with_no_terminal_it_only_shows(setup, settings, tree):
    before = tree()
    printed = setup(code=2)
    assert "nothing was changed" in printed
    assert '-      "echo héllo"\n' in printed
    assert "run.sh: the plugin\n  change" in printed
    assert "Antigravity needs no setup" in printed
    assert tree() == before


def test_each_question_is_separate(setup, home, monkeypatch):
    monkeypatch.setattr(sys, "stdin", Person("Y\nn\n\nyes\n"))
    assert setup().count("Restart it.") == 1
    names = {name: sorted(path.name for path in (home / name).iterdir()) for name in (".claude", ".pi")}
    assert names == {".claude": ["plugins", "settings.json"], ".pi": ["AGENTS.md"]}


def test_instructions_can_be_declined_and_an_absent_harness_is_left_out(setup, home):
    (home / ".pi").rmdir()
    setup("--yes", "--no-instructions")
    assert (home / ".claude/settings.json").exists()
    assert not (home / ".claude/AGENTS.md").exists()
    assert not (home / ".pi").exists()


def test_secrets_reach_neither_the_screen_nor_the_receipt(setup, settings):
    settings.write_text(json.dumps(THEIRS))
    printed = setup("--yes")
    receipt = receipt_file(paths.data_folder())
    assert "ANTHROPIC_API_KEY" in printed
    assert SECRET not in printed + receipt.read_text()
    assert receipt.stat().st_mode & 0o777 == 0o600


def test_later_edits_survive(setup, settings, home):
    notes = home / ".claude/AGENTS.md"
    setup("--yes")
    settings.write_text(settings.read_text().replace("héllo", "bye"))
    notes.write_text(f"Above.\n\n{notes.read_text()}\nBelow.\n")
    setup("--undo", "--yes")
    assert settings.read_text() == PRETTY.replace("héllo", "bye")
    assert notes.read_text() == "Above.\n\nBelow.\n"


@pytest.mark.parametrize("loses_receipt", [False, True])
def test_a_moved_install_is_repaired(setup, settings, monkeypatch, capsys, loses_receipt):
    def doctor():
        main(["doctor"])
        return next(
            line for line in capsys.readouterr().out.splitlines() if "Claude Code integration" in line
        )

    assert "absent: `coral-tui setup` adds resets with no keys" in doctor()
    setup("--yes")
    monkeypatch.setattr(sys, "executable", "/moved/python")
    if loses_receipt:
        receipt_file(paths.data_folder()).unlink()
    assert "stale" in doctor()
    setup("--yes")
    assert "installed" in doctor()
    assert [hook.split()[0] for hook in json.loads(settings.read_text())["hooks"]["start"]] == [
        "echo",
        "/moved/python",
    ]
    setup("--undo", "--yes")
    assert settings.read_text() == PRETTY
    assert not (settings.parent / "AGENTS.md").exists()


def test_undo_finds_a_config_folder_that_is_no_longer_chosen(setup, settings, monkeypatch):
    setup("--yes")
    settings.write_text(settings.read_text() + "\n")
    monkeypatch.setenv("STAND_IN_FOLDER", "elsewhere")
    setup("--undo", "--yes")
    assert settings.read_text() == PRETTY + "\n"


def test_symlinks_stay_and_a_shared_file_gets_one_block(setup, settings, home, tree):
    settings.symlink_to(settings.rename(home / "dotfile.json"))
    (home / "shared.md").write_text("Be brief.\n")
    for name in (".claude", ".pi"):
        (home / name / "AGENTS.md").symlink_to("../shared.md")
    before = tree()
    setup("--yes")
    assert "coral_tui" in (home / "dotfile.json").read_text()
    assert (home / "shared.md").read_text().count("coral-tui: begin") == 1
    setup("--undo", "--yes")
    assert tree() == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("settings.json", b'{"a": 1,}', "line 1 is not valid JSON"),
        ("settings.json", b" " * 2_000_001, "over 2 MB"),
        ("AGENTS.md", "é".encode("utf-16"), "not UTF-8"),
        ("AGENTS.md", b"<!-- coral-tui: begin -->\nMine.\n", "one line <!-- coral-tui: end -->"),
    ],
    ids=["broken", "huge", "utf-16", "half a block"],
)
def test_a_refused_file_leaves_its_harness_alone_and_the_others_go_on(setup, home, name, content, cause):
    path = home / ".claude" / name
    path.write_bytes(content)
    assert cause in setup("--yes", code=1)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == content
    assert (home / ".pi/settings.json").exists()


def test_a_file_that_changes_during_the_question_is_not_overwritten(setup, settings, monkeypatch):
    class Slow(Person):
        def readline(self):
            settings.write_text("{}")
            return "y\n"

    monkeypatch.setattr(sys, "stdin", Slow())
    assert "changed a moment ago" in setup(code=1)
    assert settings.read_text() == "{}"


def test_a_full_disk_leaves_nothing_half_done(setup, settings, tree, monkeypatch):
    write, before = files.write, tree()

    def fill_up(path, content):
        assert str(path) in receipt_file(paths.data_folder()).read_text()
        if path.name == "settings.json":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(files, "write", fill_up)
    assert "No space left" in setup("--yes", code=1)
    assert tree() == before


@given(st.text("ab é\r\n,"), st.text("ab é\r\n,"))
def test_the_receipt_leads_back_from_any_text(written, original):
    assert entry_for("pi", False, written, original).original(written) == original

import os

import pytest

import harnesses
from coral_tui.cli.main import main
from harnesses.files import home_of
from harnesses.integration import Edit, Integration, own_file
from harnesses.json_edits import with_item, without_items


class StandIn(Integration):
    gain = "resets with no keys"
    activation = "Restart it."

    def __init__(self, name):
        self.name = name

    def config_folder(self, environ):
        return home_of(environ) / environ.get("STAND_IN_FOLDER", f".{self.name}")

    def instructions_file(self, environ):
        return self.config_folder(environ) / "AGENTS.md"

    def edits(self, site):
        folder, command, place = self.config_folder(site.environ), " ".join(site.command), ("hooks", "start")

        def is_ours(item):
            return "coral_tui" in str(item)

        return [
            own_file(folder / "plugins/coral/run.sh", "the plugin", command),
            Edit(
                folder / "settings.json",
                "runs the plugin",
                lambda text: with_item(text, place, command, is_ours),
                lambda text: without_items(text, place, is_ours),
            ),
        ]


@pytest.fixture
def stand_ins(monkeypatch, home):
    """Claude Code and Pi, each with a stand-in integration and an empty config folder."""
    monkeypatch.setattr(harnesses, "integration_of", {name: StandIn(name) for name in ("claude", "pi")}.get)
    (home / ".claude").mkdir()
    (home / ".pi").mkdir()


@pytest.fixture
def setup(capsys, monkeypatch):
    """Runs the command, checks its exit code, and gives all that it printed."""
    monkeypatch.setenv("PATH", "/nonexistent")

    def run(*arguments, code=0):
        ended = main(["setup", *arguments])
        printed = "".join(capsys.readouterr())
        assert ended == code, printed
        return printed

    return run


@pytest.fixture
def tree(home):
    """Everything in the home: modes, bytes and links."""

    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return lambda: {path: (path.lstat().st_mode, content(path)) for path in home.rglob("*")}

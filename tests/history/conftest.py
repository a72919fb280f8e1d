import json
import shlex

import pytest

from coral_tui.cli.agent import main
from coral_tui.cli.main import main as tui_main
from coral_tui.paths import data_folder
from coral_tui.store.state import open_state
from tests.history.sessions import Antigravity, Claude, Codex, Pi


class Shell:
    """An agent's shell tool, in this process."""

    def __init__(self, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys
        self.errors = ""

    def export(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, value)

    def enter(self, session):
        self.export(**session.variables)
        return session

    def history(self, *arguments, code=0):
        exit_code = main(["history", *map(str, arguments)])
        output, self.errors = self._capsys.readouterr()
        assert exit_code == code, self.errors
        return self.errors if code else output

    def hits(self, *arguments):
        return json.loads(self.history("search", "--json", *arguments))["hits"]

    def standings(self, *arguments):
        return {hit["excerpt"]: hit["standing"] for hit in self.hits(*arguments)}

    def follow(self, output):
        """Run the command that `output` ends with."""
        last_line = output.splitlines()[-1]
        assert last_line.startswith("Next: coral-agent history ")
        return self.history(*shlex.split(last_line)[3:])


@pytest.fixture
def shell(monkeypatch, capsys):
    return Shell(monkeypatch, capsys)


@pytest.fixture(params=[Claude, Codex, Pi, Antigravity], ids=lambda kind: kind.harness)
def agent(request, home, shell):
    return shell.enter(request.param(home))


@pytest.fixture
def claude(home, shell):
    return shell.enter(Claude(home))


@pytest.fixture
def state():
    return open_state(data_folder())


@pytest.fixture
def tui(capsys):
    """Runs a `coral-tui` command in this process."""

    def run(*arguments, code=0):
        exit_code = tui_main(arguments)
        printed = capsys.readouterr()
        assert exit_code == code, printed.err
        return printed

    return run

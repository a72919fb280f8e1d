import pytest

from coral_tui.paths import data_folder
from coral_tui.reset.constructing import Subject, construct
from tests.history.sessions import Antigravity, Claude, Codex, Pi


@pytest.fixture
def shop(home):
    (home / "shop").mkdir()
    return home / "shop"


@pytest.fixture(params=[Claude, Codex, Pi, Antigravity])
def session(request, home):
    return request.param(home)


@pytest.fixture
def wake(shop):
    """The context for a session, some time after its last line."""

    def constructed(session, idle_seconds=3700, **fields):
        fields = {"cwd": str(shop), "name": "ada", "team_id": 1, "rules": ""} | fields
        subject = Subject(session.harness, session.id, str(session.path), **fields)
        return construct(subject, data_folder(), session.time + idle_seconds)

    return constructed

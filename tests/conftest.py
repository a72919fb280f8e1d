import os

import pytest
from hypothesis import HealthCheck, settings

from tests.product import Coral
from tests.rig.tmux import PrivateTmux

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

_KEPT_VARIABLES = ("PATH", "LANG", "TERM", "CI", "CORAL_TEST_", "PYTEST_", "TEXTUAL_SNAPSHOT_")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME and a cleared environment, so that no test can meet the user's own agents."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if not name.startswith(_KEPT_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TMUX_TMPDIR", str(folder))
    return folder


@pytest.fixture
def tmux(home, monkeypatch):
    """A private tmux server, which is also the default one for the product."""
    with PrivateTmux(home) as server:
        monkeypatch.setenv("TMUX_TMPDIR", server.env["TMUX_TMPDIR"])
        yield server


@pytest.fixture
def coral(home):
    """The product, as a user of the scratch home runs it."""
    with Coral(home) as product:
        yield product

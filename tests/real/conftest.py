import os

import pytest

from tests.rig.requirements import why_clis_cannot_run
from tests.rig.rig import CLIS, Rig


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "rig" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.real_cli)


@pytest.fixture
def rig(home, monkeypatch):
    """A `Rig`. The test's own process gets its environment too, so the product can also run in-process."""
    if reason := why_clis_cannot_run():
        if os.environ.get("CORAL_TEST_REQUIRE_CLIS") == "1":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    with Rig() as rig:
        for name, value in rig.env.items():
            monkeypatch.setenv(name, value)
        yield rig


@pytest.fixture(params=CLIS)
def agent(request, rig):
    """Each real CLI in turn, at its prompt."""
    return rig.start(request.param)

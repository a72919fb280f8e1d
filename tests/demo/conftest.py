import pytest

from tests.rig.tmux import PrivateTmux


@pytest.fixture
def tmux(home):
    with PrivateTmux(home) as server:
        yield server

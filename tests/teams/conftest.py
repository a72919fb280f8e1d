import pytest

from tests.teams.crew import Crew


@pytest.fixture
def crew(home):
    return Crew(home, "lead", "Api", "web.v2")

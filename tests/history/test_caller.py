"""Variables that were only inherited."""

import shutil
import uuid

import pytest

from tests.history.sessions import Claude
from tests.history.test_process import SEARCH, run, speaking


@pytest.mark.parametrize(("name", "is_the_agent"), [("make", True), ("pi", False), ("tmux: server", False)])
def test_another_agent_or_a_terminal_does_not_pass_on_the_outer_history(home, name, is_the_agent):
    outer = speaking(Claude, home, "outer")
    between = home / name
    between.symlink_to(shutil.which("bash"))
    result = run([between, "-c", '"$@"; exit $?', "-", *SEARCH], **outer.variables)
    assert ("heron outer" in result.stdout) == is_the_agent
    assert result.returncode == (0 if is_the_agent else 2)


def test_an_inner_agent_without_a_transcript_gets_no_history(home):
    outer = speaking(Claude, home, "outer")
    outer.shell("codex exec --ephemeral")
    result = run(**outer.variables, CODEX_THREAD_ID=str(uuid.uuid4()))
    assert (result.returncode, result.stdout) == (2, "")

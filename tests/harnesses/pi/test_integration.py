import json
import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from harnesses.integration import PROTOCOL, Site
from harnesses.pi.integration import INTEGRATION

SITE = Site({"HOME": "/home/ada"}, ("python", "bridge"), Path("/data/bridge"))


def test_it_owns_one_file_and_can_add_it_twice():
    (edit,) = INTEGRATION.edits(SITE)
    assert edit.path == Path("/home/ada/.pi/agent/extensions/coral-tui.js")
    added = edit.add(None)
    assert edit.add(added) == edit.add("an older version") == added
    assert edit.remove(added) is None


def test_the_variable_moves_the_folder():
    environ = {"HOME": "/home/ada", "PI_CODING_AGENT_DIR": "~/other"}
    (edit,) = INTEGRATION.edits(Site(environ, SITE.command, SITE.folder))
    assert edit.path == Path("/home/ada/other/extensions/coral-tui.js")
    assert INTEGRATION.instructions_file(environ) == Path("/home/ada/other/AGENTS.md")


def test_instructions_go_in_the_file_that_pi_reads(tmp_path):
    environ = {"HOME": "/home/ada", "PI_CODING_AGENT_DIR": str(tmp_path)}
    for name in ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md"):
        (tmp_path / name).touch()
        assert INTEGRATION.instructions_file(environ) == tmp_path / name


@given(st.text())
def test_any_path_stays_data_in_the_script(text):
    folder = Path("/data", text)
    (edit,) = INTEGRATION.edits(Site(SITE.environ, (text, "__SITE__"), folder))
    (values,) = re.findall(r"^const \{ protocol, command, folder \} = (.*);$", edit.add(None), re.MULTILINE)
    assert values.isascii()
    assert json.loads(values) == {"protocol": PROTOCOL, "command": [text, "__SITE__"], "folder": str(folder)}

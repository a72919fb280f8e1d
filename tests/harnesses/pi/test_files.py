import json
from pathlib import Path

import pytest

from harnesses.files import Transcript
from harnesses.pi.files import FILES, session_folder
from tests.harnesses.pi.sessions import SessionFile


@pytest.mark.parametrize(
    ("variables", "settings", "expected"),
    [
        ({}, {}, ".pi/agent/sessions/--{slug}--"),
        ({"PI_CODING_AGENT_DIR": "~/other"}, {}, "other/sessions/--{slug}--"),
        ({"PI_CODING_AGENT_SESSION_DIR": "~/flat"}, {".pi/agent": "~/no"}, "flat"),
        ({}, {".pi/agent": "logs"}, "app/logs"),
        ({}, {".pi/agent": "~/no", "app/.pi": "~/yes"}, "yes"),
        ({}, {".pi/agent": 7}, ".pi/agent/sessions/--{slug}--"),
    ],
)
def test_the_session_folder(tmp_path, variables, settings, expected):
    for folder, value in settings.items():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "settings.json").write_text(json.dumps({"sessionDir": value}))
    slug = "-".join((tmp_path / "app").parts[1:])
    found = session_folder({"HOME": str(tmp_path), **variables}, tmp_path / "app")
    assert found == tmp_path / expected.format(slug=slug)


def test_on_disk_lists_sessions_and_nothing_else(home):
    usual, custom = SessionFile(home / ".pi/agent/sessions/--app--"), SessionFile(home / "flat")
    (home / "flat/data.jsonl").write_text('{"type":"row","id":"1"}\n')
    found = FILES.on_disk({"HOME": str(home), "PI_CODING_AGENT_SESSION_DIR": "~/flat"})
    assert list(found) == [Transcript("pi", one.id, one.path) for one in (usual, custom)]


def test_the_caller_is_named_by_its_variables():
    environ = {"PI_SESSION_FILE": "/s/a.jsonl", "PI_SESSION_ID": "a"}
    assert FILES.of_caller(environ) == Transcript("pi", "a", Path("/s/a.jsonl"))
    assert FILES.of_caller({"PI_SESSION_ID": "a"}) is None


def test_the_predecessor_is_found_even_after_a_move(tmp_path):
    parent = SessionFile(tmp_path)
    expected = Transcript("pi", parent.id, parent.path)
    for named in (parent.path, Path("/gone") / parent.path.name):
        child = SessionFile(tmp_path, parentSession=str(named))
        assert FILES.predecessor(Transcript("pi", child.id, child.path)) == expected
    assert FILES.predecessor(expected) is None

import subprocess
import sys

from harnesses.codex.files import FILES
from harnesses.files import Transcript
from tests.harnesses.codex.builders import thread_id, write_rollout


def test_subagents_are_side_files_and_archived_threads_are_sessions(home):
    codex, (main, child, grandchild, archived, other) = home / ".codex", map(thread_id, range(5))
    path = write_rollout(codex, main, source="cli")
    transcript = Transcript("codex", main, path)
    assert FILES.side_files(transcript) == []
    older_form = {"subagent": {"thread_spawn": {"parent_thread_id": child}}}
    sides = [
        write_rollout(codex, child, parent_thread_id=main),
        write_rollout(codex, grandchild, source=older_form, folder="sessions/2027/01/03"),
    ]
    write_rollout(codex, archived, folder="archived_sessions")
    write_rollout(codex, other, parent_thread_id=archived)
    assert FILES.side_files(transcript) == sides
    assert {found.session_id for found in FILES.on_disk({"HOME": str(home)})} == {main, archived}


def test_a_subagent_whose_first_line_was_unfinished_is_found_later(tmp_path):
    transcript = Transcript("codex", thread_id(1), write_rollout(tmp_path, thread_id(1)))
    write_rollout(tmp_path, thread_id(2)).write_text('{"payload": {"par')
    assert FILES.side_files(transcript) == []
    child = write_rollout(tmp_path, thread_id(2), parent_thread_id=thread_id(1))
    assert FILES.side_files(transcript) == [child]


def test_a_fork_follows_its_parent_into_the_archive(tmp_path):
    parent = write_rollout(tmp_path, thread_id(1), folder="archived_sessions")
    fork = write_rollout(tmp_path, thread_id(2), forked_from_id=thread_id(1))
    found = FILES.predecessor(Transcript("codex", thread_id(2), fork))
    assert found == Transcript("codex", thread_id(1), parent)
    assert FILES.predecessor(found) is None


def test_the_caller_is_known_by_its_thread_id_alone(tmp_path):
    path = write_rollout(tmp_path, thread_id(1))
    environ = {"CODEX_HOME": str(tmp_path), "TMUX_PANE": "%0"}
    assert FILES.of_caller(environ | {"CODEX_THREAD_ID": thread_id(1)}).path == path
    assert FILES.of_caller(environ | {"CODEX_THREAD_ID": "*"}) is None
    assert FILES.of_caller(environ) is None


def test_no_codex_folder_means_no_sessions(home):
    assert list(FILES.on_disk({"HOME": str(home)})) == []


def test_finding_files_loads_neither_the_parser_nor_the_screen_reader():
    program = "import sys, harnesses.codex.files; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"harnesses.codex.parser", "harnesses.screen"} & set(loaded)

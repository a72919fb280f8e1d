import os

import pytest

from harnesses.pi.lineage import cleared_from

# Made by one Pi process, before and after /new.
OLD, NEW = "01a2d6ce-a09e-7412-a062-f2b9e7dc139d", "01a2d6ce-b484-7412-a062-f2bbf0c69541"
STRANGER = "01a2d6ce-a09f-7412-a063-f2b9e7dc139d"
CLEARED_AT = 0x01A2D6CEB484 / 1000


@pytest.mark.parametrize(
    ("other", "written_after", "is_linked"), [(OLD, -1, True), (OLD, 60, False), (STRANGER, -1, False)]
)
def test_only_a_finished_session_of_the_same_process_came_before(tmp_path, other, written_after, is_linked):
    path = tmp_path / f"2027_{other}.jsonl"
    path.touch()
    os.utime(path, (0, CLEARED_AT + written_after))
    assert cleared_from(tmp_path / f"2027_{NEW}.jsonl", NEW) == (path if is_linked else None)

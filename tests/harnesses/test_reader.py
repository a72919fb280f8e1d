"""The line reader and the follower, with Claude Code's rows as the example."""

import tracemalloc

import pytest

from harnesses import reader
from harnesses.claude.files import FILES
from tests.harnesses.claude.rows import START, append, follow, line, reply, usage, user


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


def texts(follower):
    return [said.text for said in follower.conversation.recent]


def test_a_line_cut_inside_a_character_waits_for_its_end(path):
    whole_lines = append(path, user("one"), user("two")).read_bytes()
    third = '{"type":"user","message":{"content":"三"}}\n'.encode()
    path.write_bytes(whole_lines + third[:-5])
    follower = follow(path)
    assert (texts(follower), follower.cursor.offset) == (["one", "two"], len(whole_lines))
    path.write_bytes(whole_lines + third)
    assert follower.refresh()
    assert (texts(follower), follower.cursor.unreadable_lines) == (["one", "two", "三"], 0)
    assert not follower.refresh()


def test_half_an_emoji_is_replaced_and_a_line_separator_is_text(path):
    path.write_text('{"type":"user","message":{"content":"a\\ud83d b\u2028c \\ud83d\\udc20"}}\n', "utf-8")
    assert texts(follow(path)) == ["a\ufffd b\u2028c 🐠"]


def test_a_bad_line_is_counted_and_costs_only_itself(path):
    path.write_bytes(line(user("one")) + b'{"type": \xff\n\n[1]\n' + line(user("two")))
    follower = follow(path)
    assert (texts(follower), follower.cursor.unreadable_lines, follower.cursor.line) == (["one", "two"], 2, 5)


def test_a_line_past_the_limit_is_skipped(path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_LINE_BYTES", 1000)
    follower = follow(append(path, user("x" * 5000), user("after")))
    assert (texts(follower), follower.cursor.unreadable_lines) == (["after"], 1)
    assert follower.cursor.offset == path.stat().st_size


def test_a_50_mb_line_is_read_in_bounded_memory_and_never_again(path):
    size = 50_000_000
    append(path, reply("m1", usage(1), padding="x" * size), reply("m2", usage(2)))
    tracemalloc.start()
    try:
        follower = follow(path)
        _, first_peak = tracemalloc.get_traced_memory()
        tracemalloc.reset_peak()
        append(path, reply("m3", usage(4)))
        follower.refresh()
        _, second_peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert follower.conversation.totals.input == 7
    assert first_peak < 3 * size
    assert second_peak < size / 10


@pytest.mark.parametrize("replacement", [["new"], ["a", "much", "longer", "file"]])
def test_a_rewritten_file_is_read_from_its_start(path, replacement):
    follower = follow(append(path, user("one"), user("two")))
    path.write_bytes(b"".join(line(user(text)) for text in replacement))
    follower.refresh()
    assert texts(follower) == replacement


def test_a_missing_file_is_waited_for_and_an_unreadable_one_is_reported(path):
    follower = follow(path)
    assert follower.error is None
    path.mkdir()
    assert not follower.refresh()
    assert str(path) in follower.error
    path.rmdir()
    append(path, user("here"))
    assert follower.refresh()
    assert (texts(follower), follower.error) == (["here"], None)


def test_a_row_with_no_time_takes_the_one_before(path):
    append(path, user("one", at=5), {"type": "custom-title", "customTitle": "api"})
    records = reader.read_records(path, FILES.parser())
    assert [(record.line, record.time) for record in records] == [(1, START + 5), (2, START + 5)]

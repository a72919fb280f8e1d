import os
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from coral_tui.errors import CoralError
from coral_tui.paths import data_folder
from coral_tui.teams import relay as relay_module
from coral_tui.teams.operations import Claim, Post
from coral_tui.teams.relay import Relay, Request
from tests.rig.waiting import wait_for

HELLO = Request(1, "lead", Post("hello"))


@pytest.fixture
def relay(crew, tmp_path, monkeypatch):
    monkeypatch.setattr(relay_module, "_SHARED_FOLDER", tmp_path)
    return Relay(data_folder())


def supervised(relay, request):
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(relay.send, request)
        wait_for(relay.apply_waiting, "the request")
        return sent.result()


def leave(relay, name, request=HELLO):
    relay.folder.mkdir(mode=0o700, exist_ok=True)
    (relay.folder / name).write_bytes(request if isinstance(request, bytes) else msgspec.json.encode(request))
    return relay.folder / name


def test_outcomes_and_refusals_come_back(crew, relay):
    assert [supervised(relay, HELLO).message] == crew.board.messages()
    with pytest.raises(CoralError, match="no task 7"):
        supervised(relay, Request(1, "lead", Claim(7)))
    with pytest.raises(CoralError, match="only an agent"):
        supervised(relay, Request(1, "person", Post("hello")))
    assert list(relay.folder.iterdir()) == []


def test_with_no_supervisor_the_request_is_withdrawn(crew, relay, monkeypatch):
    monkeypatch.setattr(relay_module, "_PICK_UP_SECONDS", 0.1)
    with pytest.raises(CoralError, match=f"writable_roots.*{data_folder()}"):
        relay.send(HELLO)
    assert relay.apply_waiting() == 0
    assert crew.board.messages() == []


def test_a_crash_before_or_after_the_commit_applies_it_once(crew, relay):
    for _ in range(2):
        leave(relay, "1.taken")
        assert relay.apply_waiting() == 1
        assert len(crew.board.messages()) == 1


def test_what_is_no_sound_request_is_dropped(crew, relay, tmp_path):
    leave(relay, "1.waiting", b"\xff{")
    leave(relay, "2.waiting", b" " * 200_000 + msgspec.json.encode(HELLO))
    leave(relay, "3.waiting", Request(1, "lead", Claim(10**19)))
    os.utime(leave(relay, "4.waiting"), (0, 0))
    (relay.folder / "5.waiting").symlink_to(leave(relay, "6.waiting").rename(tmp_path / "elsewhere"))
    os.mkfifo(relay.folder / "7.waiting")
    relay.apply_waiting()
    assert crew.board.messages() == list(relay.folder.iterdir()) == []


@pytest.mark.parametrize("fault", ["open to others", "a link"])
def test_a_folder_that_is_not_private_is_not_used(crew, relay, tmp_path, fault):
    leave(relay, "1.waiting")
    if fault == "a link":
        relay.folder.symlink_to(relay.folder.rename(tmp_path / "elsewhere"))
    else:
        relay.folder.chmod(0o777)
    assert relay.apply_waiting() == 0
    with pytest.raises(CoralError, match="cannot be used"):
        relay.send(HELLO)
    assert crew.board.messages() == []

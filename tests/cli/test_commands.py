import json
import signal
from pathlib import Path

import pytest

from tests.demo.fake import FakeAgent
from tests.rig.waiting import wait_for

SCREENS = Path(__file__).parent.parent / "fixtures" / "claude" / "screens"


def test_status_as_a_table_and_as_json(tmux, coral, home):
    api = FakeAgent(tmux, session="web", cwd=home / "api", context_tokens=300_000)
    blocked = FakeAgent(tmux, session="web", cwd=home / "[red]ui", context_tokens=50_000)
    blocked.cue("ask")
    agents = coral.status()
    assert list(agents) == [blocked.pane.pane_id, api.pane.pane_id]
    expected = {"name": "api", "harness": "claude", "team": "web", "state": "idle", "context_tokens": 300_000}
    assert expected.items() <= agents[api.pane.pane_id].items()
    assert agents[api.pane.pane_id]["cost_usd"] > 0
    header, first, second = coral.run("status").stdout.splitlines()
    assert header.split()[:2] == ["AGENT", "PANE"]
    assert first.startswith("red-ui")
    assert "unarmed: would compact" in second


def test_two_agents_in_one_folder_have_their_own_names_and_sizes(tmux, coral):
    large, small = FakeAgent(tmux, context_tokens=400_000), FakeAgent(tmux, context_tokens=20_000)
    for touched in (large, small):
        touched.transcript.touch()
        sizes = {agent["name"]: agent["context_tokens"] for agent in coral.status().values()}
        assert sizes == {"project": 400_000, "project-1": 20_000}
    done = coral.run("reset", "projcet")
    assert done.returncode == 2
    assert "project (%0), project-1 (%1)" in done.stderr


def test_an_unknown_model_is_unpriced_until_the_settings_price_it(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=50_000, model="house-model")
    assert coral.status()[agent.pane.pane_id]["cost_usd"] is None
    assert "unpriced" in coral.run("status").stdout
    coral.configure("[prices.house-model]\ninput = 1\noutput = 5")
    assert coral.status()[agent.pane.pane_id]["cost_usd"] > 0


def test_the_locale_changes_nothing(tmux, coral):
    agent = FakeAgent(tmux, session="équipe", context_tokens=50_000)
    seen = coral.status(LC_ALL="C", LANG="C")[agent.pane.pane_id]
    assert (seen["state"], seen["team"]) == ("idle", "équipe")


def test_a_half_written_line_is_left_for_later(tmux, coral):
    agent = FakeAgent(tmux, context_tokens=50_000)
    with agent.transcript.open("ab") as file:
        file.write(b'{"type":"assistant","message":{"content":[{"type":"text","text":"caf\xc3')
    assert coral.status()[agent.pane.pane_id]["context_tokens"] == 50_000


@pytest.mark.parametrize("command", [["status"], ["reset", "%1"], ["capture", "%1"], ["watch"], ["demo"]])
def test_with_no_tmux(coral, home, command):
    done = coral.run(
        *command, *["--headless", "--socket", home / "s"] * (command == ["demo"]), env={"PATH": ""}
    )
    assert done.returncode == 1
    assert "tmux is not installed" in done.stderr


def test_with_a_dead_server(coral, home):
    for arguments in (["--socket", home / "gone", "status"], ["status", "--socket", home / "gone"]):
        done = coral.run(*arguments)
        assert (done.returncode, done.stdout) == (1, "")
        assert f"no tmux server is running on {home}/gone" in done.stderr


@pytest.mark.parametrize("command", ["status", "watch", "doctor"])
def test_with_a_mistyped_setting(tmux, coral, command):
    tmux.shell()
    coral.configure(limit_token=100_000)
    done = coral.run(command)
    assert done.returncode == 1
    assert "limit_tokens" in done.stdout + done.stderr


def test_with_a_damaged_store_it_still_shows_the_agents(tmux, coral, home):
    agent = FakeAgent(tmux, context_tokens=50_000)
    coral.status()
    (home / ".local/share/coral-tui/state.db").write_text("not a database" * 100)
    assert coral.status()[agent.pane.pane_id]["context_tokens"] == 50_000
    assert "state.db" in coral.run("status").stderr
    assert coral.run("reset", "project").returncode == 1
    assert agent.received == b""


def test_the_tui_needs_a_terminal(coral):
    done = coral.run()
    assert done.returncode == 2
    assert "needs a terminal" in done.stderr


def test_watch_tells_what_it_typed_and_ends_on_a_signal(tmux, coral):
    coral.configure(auto=True, quiet_seconds=0)
    FakeAgent(tmux, context_tokens=300_000)
    watch = coral.spawn("watch")
    wait_for(lambda: "project: compacted from 300k" in watch.log.read_text(), detail=watch.log.read_text)
    watch.send_signal(signal.SIGTERM)
    assert watch.wait(30) == 0
    assert "typed: /compact" in watch.log.read_text()


def test_capture_masks_secrets_and_explain_reads_it_back(tmux, coral, home):
    agent = FakeAgent(tmux, context_tokens=50_000)
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    agent.cue("type", f"use {secret}")
    assert coral.run("capture", "project", "-o", home / "shot.json").returncode == 0
    assert secret[4:20] not in (home / "shot.json").read_text()
    [reading] = json.loads(coral.run("explain", "--json", home / "shot.json").stdout)
    assert (reading["state"], reading["safe_to_type"]) == ("draft", False)
    assert "File exists" in coral.run("capture", "project", "-o", home / "shot.json").stderr


def test_explain_ignores_the_labels_and_goes_on_past_a_bad_file(coral, home):
    recording = json.loads((SCREENS / "full_dialog_permission_bash_80.json").read_text())
    (home / "lie.json").write_text("\ufeff" + json.dumps(recording | {"state": "idle", "safe_to_type": True}))
    (home / "bad.json").write_text("{")
    done = coral.run("explain", "--json", home / "bad.json", home / "none.json", home / "lie.json")
    assert done.returncode == 1
    assert [(each["state"], each["safe_to_type"]) for each in json.loads(done.stdout)] == [("dialog", False)]
    assert "bad.json: not a screen" in done.stderr
    assert "none.json: No such file" in done.stderr


def test_doctor_lists_each_agent(tmux, coral):
    FakeAgent(tmux, context_tokens=50_000)
    done = coral.run("doctor")
    assert done.returncode == 0
    assert "project (%0)" in done.stdout
    assert "never run live" in done.stdout

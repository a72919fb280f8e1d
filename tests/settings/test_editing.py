import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coral_tui.settings import SettingsError, load_settings, save_setting

COMMENTED = '# Mine.\n[Reset]  # for all\nLimit_Tokens = "200k"  # measured\n\n# The end.\n'
LAYOUTS = [
    "",
    "# No newline",
    COMMENTED,
    "reset.auto = true\nteams.a.reset.auto = true\n",
    "reset = {auto = true}\nteams = {a = {reset = {auto = true}}}\n",
    "[teams.a.reset]\nauto = true\n[reset]\nauto = true\n[teams.b.reset]\nquiet_seconds = 3",
    "[teams.a]\n[prices.m]\ninput = 1\noutput = 2\n",
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "config.toml"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_value_changes(path, newline):
    path.write_text(COMMENTED, newline=newline)
    save_setting(path, None, "limit_tokens", "150K")
    assert path.read_bytes().decode() == COMMENTED.replace('"200k"', "150000").replace("\n", newline)


def test_a_first_save_makes_the_folder_and_the_file(tmp_path):
    path = tmp_path / "new/config.toml"
    save_setting(path, "web app", "cooldown_seconds", "1h")
    assert path.read_text() == '[teams."web app".reset]\ncooldown_seconds = 3600\n'
    assert os.listdir(path.parent) == ["config.toml"]


def test_a_symlink_and_the_files_mode_survive(path, tmp_path):
    (real := tmp_path / "dotfiles.toml").write_text(COMMENTED)
    real.chmod(0o640)
    path.symlink_to(real)
    save_setting(path, None, "auto", "yes")
    assert path.is_symlink()
    assert load_settings(real).reset.auto
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("content", "key", "text", "words"),
    [
        (COMMENTED, "limit_tokens", "225", "cannot be"),
        (COMMENTED, "limit", "225k", "Did you mean limit_tokens"),
        ("[reset\n", "auto", "yes", "line 1"),
    ],
)
def test_a_refusal_leaves_the_file_alone(path, content, key, text, words):
    path.write_text(content)
    with pytest.raises(SettingsError, match=words):
        save_setting(path, None, key, text)
    assert path.read_text() == content


def test_a_full_disk_leaves_the_file_alone(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path.write_text(COMMENTED)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SettingsError, match="No space left"):
        save_setting(path, None, "auto", "yes")
    assert path.read_text() == COMMENTED
    assert os.listdir(path.parent) == ["config.toml"]


def test_saves_at_the_same_time_all_land(path):
    teams = [f"team{number}" for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda team: save_setting(path, team, "auto", "on"), teams))
    assert sorted(load_settings(path).teams) == sorted(teams)


teams = st.sampled_from([None, "a", "A", "b", "0", 'x.y "z"', "日本"])
edits = st.tuples(
    teams, st.sampled_from(["limit_tokens", "quiet_seconds"]), st.none() | st.integers(1000, 9000)
)


@given(st.sampled_from(LAYOUTS), st.lists(edits, max_size=4))
def test_an_edit_changes_its_own_value_and_no_other(path, layout, edits):
    path.write_text(layout)
    for team, key, value in edits:
        expected = load_settings(path)
        save_setting(path, team, key, None if value is None else str(value))
        settings = load_settings(path)
        if team is None:
            assert value is None or getattr(settings.reset, key) == value
        else:
            assert settings.reset == expected.reset
            assert settings.overrides(team) == {
                name: each
                for name, each in (expected.overrides(team) | {key: value}).items()
                if each is not None
            }
        assert all(
            settings.overrides(other) == expected.overrides(other) for other in {*expected.teams} - {team}
        )
        assert settings.prices == expected.prices

import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coral_tui.settings import (
    PRICE_FIELDS,
    RESET_FIELDS,
    PriceOverride,
    ResetSettings,
    Settings,
    SettingsError,
    load_settings,
)
from coral_tui.settings.reading import parse_settings

SAMPLE = """\
[reset]
auto = true
limit_tokens = 200000

[teams.Night.reset]
auto = false
quiet_seconds = 5

[prices."lab-1.5"]
input = 1
output = 2.5
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "config.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_settings(tmp_path / "config.toml")

    return load


def test_no_file_means_the_defaults(tmp_path):
    settings = load_settings(tmp_path / "none.toml")
    assert settings == Settings()
    assert settings.for_team("any") == ResetSettings(
        False, "size", "large", "auto", True, 225_000, 128_000, 60, 1800, None
    )


def test_a_team_overrides_only_what_it_names(load):
    settings = load(SAMPLE)
    assert settings.for_team("Night") == ResetSettings(limit_tokens=200_000, quiet_seconds=5)
    assert settings.for_team("night") == settings.reset == ResetSettings(auto=True, limit_tokens=200_000)
    assert settings.overrides("Night") == {"auto": False, "quiet_seconds": 5}
    assert settings.overrides("other") == {}
    assert settings.prices == {"lab-1.5": PriceOverride(1, 2.5)}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("reset", "Reset").replace("limit_tokens", "LIMIT-TOKENS").replace("teams", "TEAMS"),
    ],
)
def test_files_as_people_save_them(load, saved):
    assert load(saved) == load(SAMPLE)


@pytest.mark.parametrize(
    ("key", "spellings", "value"),
    [
        ("auto", ["true", '"yes"', '"On"', '"TRUE"', "1"], True),
        ("auto", ["false", '"no"', '"off"', "0"], False),
        ("mode", ['"Compact"', '" compact "'], "compact"),
        ("mode", ['"next-task"', '"next_task"', '"Next Task"'], "next-task"),
        ("limit_tokens", ["225_000", '"225k"', '"225 K"', '"225,000"', '"0.225M"', "2.25e5"], 225_000),
        ("cooldown_seconds", ["1800", '"1800"', '"1,800"', '"30m"', '"30 min"', '"0.5h"', '"29m 60s"'], 1800),
        ("quiet_seconds", ["0.5", '"0.5s"'], 0.5),
    ],
)
def test_values_as_people_write_them(load, key, spellings, value):
    assert {getattr(load(f"[reset]\n{key} = {each}").reset, key) for each in spellings} == {value}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            "[reset]\nlimit_tokens = 225k",
            'line 2: limit_tokens = 225k needs straight quotes. Write limit_tokens = "225k"',
        ),
        ("[reset]\r\nauto = True # on\r\n", 'Write auto = "True".'),
        ("[reset]\nmode = “compact”", 'Write mode = "compact".'),
        ("[reset]\nlimit_tokens = 225", "reset.limit_tokens cannot be 225. Use a number of tokens from 1k"),
        ('[reset]\nlimit_tokens = "225.000"', 'cannot be "225.000"'),
        ('[reset]\nlimit_tokens = "1,500m"', 'cannot be "1,500m"'),
        ("[reset]\nlimit_tokens = true", "cannot be true"),
        ("[reset]\nquiet_seconds = -1", "cannot be -1. Use a time from 0s"),
        ("[reset]\nquiet_seconds = nan", "cannot be NaN"),
        ('[reset]\nquiet_seconds = "500ms"', 'cannot be "500ms"'),
        ("[reset]\ncache_seconds = 0", "cannot be 0"),
        (
            '[teams.a.reset]\nmode = "clear"',
            'teams.a.reset.mode cannot be "clear". Use "auto" or "compact" or',
        ),
        ("[reset]\nlimit_token = 1", "reset.limit_token is not a setting. Did you mean limit_tokens?"),
        ("[reset]\nquiet = 1", "Did you mean quiet_seconds?"),
        ("[team.a.reset]", "Did you mean teams?"),
        ("[reset]\nzzz = 1", "Use one of: auto, policy"),
        ("auto = true", "Move auto under [reset]."),
        ("[teams.a]\nauto = true", "Move auto under [teams.a.reset]."),
        ("reset = 1", "reset must be a table"),
        ("[reset]\nauto = true\nAuto = false", "reset.auto is set twice"),
        ("[reset]\nauto = true\nauto = false\n", "line 3: auto = false repeats an earlier one"),
        ("[reset]\nauto\xa0= true", "line 2: U+00A0 is not a plain space"),
        ("[reset\n", "line 1: [reset is not valid TOML"),
        ("[prices]\ninput = 1", "as in [prices.NAME]"),
        ("[prices.gpt-5.5]\ninput = 1", 'Quote a name that holds a dot: [prices."gpt-5.5"]'),
        ("[prices.m]\ninput = 1", "[prices.m] has no output"),
        ("[prices.m]\ninput = -1\noutput = 1", "prices.m.input cannot be -1"),
        ("[prices.m]\ninput = 1\noutput = 1\nlong_input = 2", "has no long_above_tokens or long_output"),
        ("[reset]".encode("utf-16"), "Save it again as UTF-8"),
        pytest.param("a = " + "[\n" * 5000, "nested too deeply", id="deep"),
        pytest.param("a." * 100_000 + "a = 1", "Split it", id="long line"),
        pytest.param("#\n" * 600_000, "over 1 MB", id="large"),
    ],
)
def test_a_mistake_names_the_file_and_the_fix(load, content, words):
    with pytest.raises(SettingsError, match=r"config\.toml") as error:
        load(content)
    assert words in str(error.value)


def test_a_folder_is_not_a_settings_file(tmp_path):
    with pytest.raises(SettingsError, match="Is a directory"):
        load_settings(tmp_path)


@given(
    st.integers(0, len(SAMPLE)), st.integers(0, 9), st.text(max_size=6) | st.text('[]{}".=\n0k-', max_size=6)
)
def test_any_slip_gives_settings_or_one_printable_line(at, removed, inserted):
    message = ""
    try:
        parse_settings(SAMPLE[:at] + inserted + SAMPLE[at + removed :], Path("config.toml"))
    except SettingsError as error:
        message = str(error)
    assert not {"\n", "\x1b"} & set(message)


@given(st.sampled_from(RESET_FIELDS), st.integers(0, 3_000_000) | st.integers(0, 999).map(lambda n: n * 3000))
def test_what_is_shown_reads_back_the_same(field, number):
    value = getattr(ResetSettings(), field.key) or field.parse(1)
    with contextlib.suppress(ValueError):
        value = field.parse(number)
    assert field.parse(field.show(value)) == value


def test_every_value_has_one_field():
    assert tuple(field.key for field in RESET_FIELDS) == ResetSettings.__struct_fields__
    assert tuple(field.key for field in PRICE_FIELDS) == PriceOverride.__struct_fields__

import tomllib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from coral_tui.errors import UsageError
from coral_tui.settings import (
    MAX_RULES_CHARACTERS,
    AgentSettings,
    NoticeSettings,
    SettingsError,
    check_agent_name,
    load_settings,
    save_agent,
    save_rules,
)

LAYOUTS = [
    "",
    '[agents.a]\nteam = "x"\n[reset]\nauto = true\n[agents.b]\nexclude = true\n',
    '[agents.a] # one\n# two\nteam = "x"\n\n# three\n[reset]\n[agents.b]\n',
    '[agents.a]\r\nteam = "x"\r\n# one\r\n[teams.t.reset]\r\nauto = true\r\n',
    '[agents]\na = { team = "x" }\nb.exclude = true\nb.team = "y"\n',
    'agents = { a = { team = "x" } }\nteams = { t = { reset = { auto = true } } }\n',
    'agents.a.team = "x"\nagents.a.exclude = true\nteams.t.reset.auto = true\n',
    "[teams.t]\nrules = '''\n[agents.a]\n'''\n[agents]\na.team = 'x'",
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "config.toml"


@pytest.fixture(scope="module")
def reused_path(tmp_path_factory):
    return tmp_path_factory.mktemp("settings") / "config.toml"


@given(st.sampled_from(LAYOUTS), st.text(st.sampled_from("a \"'\\\n\r\t#\x1b\x7fé\u2028")).filter(str.strip))
@example("", "\nfirst\r\n")
@example("", '" ' * (MAX_RULES_CHARACTERS // 2))
@example("", " " * 1500 + "x")
def test_rules_read_back_word_for_word(reused_path, layout, rules):
    reused_path.write_text(layout)
    before = load_settings(reused_path)
    save_rules(reused_path, "t", rules)
    after = load_settings(reused_path)
    assert after.rules_of("t") == rules
    assert (after.overrides("t"), after.agents) == (before.overrides("t"), before.agents)


def test_blank_rules_leave_nothing(path):
    save_rules(path, "t", "Never push.")
    save_rules(path, "t", " \n")
    assert path.read_text().strip() == ""


@pytest.mark.parametrize(
    ("rules", "cause"), [("x" * 20_001, "over 20,000"), ("a\ud800", "U.D800")], ids=["long", "broken"]
)
def test_refused_rules_keep_the_old_ones(path, rules, cause):
    save_rules(path, "t", "Never push.")
    with pytest.raises(SettingsError, match=cause):
        save_rules(path, "t", rules)
    assert load_settings(path).rules_of("t") == "Never push."


NAMES = st.sampled_from(["a", "b", "c.d"])
AGENTS = st.builds(AgentSettings, st.sampled_from(["", "y"]), st.booleans(), st.booleans())


@pytest.mark.parametrize("layout", LAYOUTS)
@given(st.lists(st.tuples(NAMES, NAMES, st.none() | st.just(AgentSettings()) | AGENTS), max_size=4))
def test_edits_of_agents_change_only_those_agents(reused_path, layout, edits):
    reused_path.write_text(layout)
    start = load_settings(reused_path)
    expected = dict(start.agents)
    for old, new, wanted in edits:
        given = {key: getattr(wanted, key) for key in wanted.__struct_fields__} if wanted else {}
        save_agent(reused_path, old, new, **given)
        kept = expected.pop(old, AgentSettings())
        expected[new] = wanted or kept
        if expected[new] == AgentSettings():
            del expected[new]
        now = load_settings(reused_path)
        assert (now.agents, now.teams, now.reset) == (expected, start.teams, start.reset)
        assert reused_path.read_text().count("#") == layout.count("#")


def test_a_rename_keeps_the_table_in_place(path):
    text = '# Mine\n[agents.old] # the lead\nTeam = "x" # for now\n\n[reset]\nauto = true\n'
    path.write_text(text)
    save_agent(path, "old", "v1.2")
    assert path.read_text() == text.replace("old", '"v1.2"')


def test_an_agent_back_at_the_defaults_leaves_no_table(path):
    save_agent(path, "work:1", "work:1", exclude=True)
    assert load_settings(path).for_agent("work:1").exclude
    save_agent(path, "work:1", "work:1", exclude=False)
    assert tomllib.loads(path.read_text()) == {}


@pytest.mark.parametrize("text", ["api-2.b_c", " api-2.b_c\n", "@api-2.b_c"])
def test_a_name_is_tidied(text):
    assert check_agent_name(text) == "api-2.b_c"


@pytest.mark.parametrize("text", ["", "a b", "a.", "-a", "#(a)", "ALL", "person", "orchestrator", "x" * 41])
def test_a_name_that_cannot_be_mentioned_is_refused(text):
    with pytest.raises(UsageError):
        check_agent_name(text)


@pytest.mark.parametrize("on", ['["Needs-Input", "finished"]', '"needs input, finished"'])
def test_notices_are_read(path, on):
    path.write_text(f'[notices]\nbell = "off"\ncommand = "Say $X"\non = {on}')
    assert load_settings(path).notices == NoticeSettings(False, True, "Say $X", ("needs_input", "finished"))


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ('[notices]\non = ["done"]', "Use any of: needs_input, finished"),
        ('[notices]\ncommand = ["say", "hi"]', "Use text in quotes"),
        ('[teams.t.reset]\nrules = "x"', "rules is not a setting"),
        ('[agents.a]\nexclude = "maybe"', "Use true or false"),
    ],
)
def test_a_mistake_names_its_fix(path, text, fix):
    path.write_text(text)
    with pytest.raises(SettingsError, match=fix):
        load_settings(path)

from coral_tui.settings import load_settings, save_agent, save_setting


def test_cold_starts_can_be_off_for_all_and_on_for_a_team_or_the_reverse(tmp_path):
    path = tmp_path / "config.toml"
    assert load_settings(path).reset.cold_tokens == 128_000
    save_setting(path, "day", "cold_tokens", "Off")
    assert [load_settings(path).for_team(name).cold_tokens for name in ("day", "night")] == [None, 128_000]
    save_setting(path, None, "cold_tokens", "off")
    save_setting(path, "day", "cold_tokens", "90k")
    assert [load_settings(path).for_team(name).cold_tokens for name in ("day", "night")] == [90_000, None]


def test_an_agents_memory_follows_a_rename(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text('agents = { old = { memory = "~/notes/lead.md" } }\n')
    save_agent(path, "old", "lead", orchestrator=True)
    assert load_settings(path).for_agent("lead").memory == "~/notes/lead.md"

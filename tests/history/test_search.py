import json

import pytest

from coral_tui.store.sessions import record_session
from tests.history.sessions import START, Claude, Pi


def test_a_tool_result_is_recalled_after_two_compactions(agent, shell):
    agent.user("Which port?")
    agent.shell("./probe", "heron listens on 7431")
    agent.compact("first summary")
    agent.compact("second summary")
    agent.assistant("Ready.")
    found = shell.history("search", "heron")
    assert "heron listens on 7431" in found
    assert "not in your context: compacted" in found
    passage = shell.follow(found)
    assert passage.index("Which port?") < passage.index("./probe") < passage.index("7431")
    assert "Ready." not in passage


def test_roles_and_standing(agent, shell):
    agent.user("heron asked")
    agent.shell("run heron", "heron ran")
    agent.compact("heron summed up")
    agent.assistant("heron answered")
    in_context = {hit["role"]: hit["in_context"] for hit in shell.hits("heron")}
    dropped = dict.fromkeys(("user", "tool_call", "tool_result"), False)
    assert in_context == {**dropped, "summary": True, "assistant": True}
    assert {hit["role"] for hit in shell.hits("heron", "--roles", "user,tool")} == set(dropped)


def test_history_follows_recorded_clears_and_no_other_agent(agent, shell, home, state):
    oldest, older, stranger = (type(agent)(home) for _ in range(3))
    for session, text in (agent, "now"), (older, "older"), (oldest, "oldest"), (stranger, "stranger"):
        session.user(f"heron {text}")
    holdings = [("1@1", oldest), ("1@1", older), ("2@2", older), ("3@3", stranger), ("2@2", agent)]
    for time, (key, session) in enumerate(holdings):
        record_session(state, key, session.transcript, time)
    earlier = dict.fromkeys(("heron older", "heron oldest"), "earlier session")
    assert shell.standings("heron") == {"heron now": "in context", **earlier}

    found = shell.history("search", "heron", "--session", stranger.id[:13])
    assert "heron stranger" in shell.follow(found)
    number = shell.hits("heron", "--session", stranger.id)[0]["n"]
    assert "--session" in shell.history("context", number, code=1)

    oldest.path.unlink()
    assert len(shell.hits("heron")) == 2
    assert str(oldest.path) in shell.errors


def test_a_fork_shows_what_it_copied_once(claude, shell, home, state):
    parent = Claude(home)
    parent.user("heron")
    parent.user("heron")
    claude.path.write_bytes(parent.path.read_bytes())
    record_session(state, "1@1", parent.transcript, 1)
    record_session(state, "1@1", claude.transcript, 2)
    assert [hit["session"] for hit in shell.hits("heron")] == [claude.id] * 2


@pytest.mark.parametrize("kind", [Claude, Pi])
def test_an_abandoned_branch_and_its_compaction_do_not_count(kind, home, shell):
    session = shell.enter(kind(home))
    session.user("heron root")
    fork = session.assistant("Yes.")
    session.user("heron left")
    session.compact("summary")
    session.last_id = fork
    session.user("heron right")
    kept = dict.fromkeys(("heron root", "heron right"), "in context")
    assert shell.standings("heron") == {**kept, "heron left": "abandoned branch"}


def test_the_part_that_a_compaction_keeps_is_in_context(home, shell):
    pi = shell.enter(Pi(home))
    pi.user("heron old")
    pi.compact("summary", kept=pi.user("heron kept"))
    assert shell.standings("heron") == {"heron old": "compacted", "heron kept": "in context"}


@pytest.mark.parametrize("command", ["", "cd /shop && ", "PAGER=cat /opt/bin/"])
@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_search_does_not_find_earlier_searches(agent, shell, command, options):
    agent.user("the heron flew")
    found = shell.history("search", "heron", *options)
    agent.shell(f"{command}coral-agent history search heron | head", found)
    agent.shell("make walrus && coral-agent history search heron; date", f"walrus built\n{found}Tuesday")
    assert [hit["excerpt"] for hit in shell.hits("heron")] == ["the heron flew"]
    assert len(shell.hits("walrus")) == 2
    assert len(shell.hits("Tuesday")) == 1


def test_a_mention_of_the_command_is_not_an_echo(claude, shell):
    claude.shell("grep 'coral-agent history' README.md", "heron")
    assert shell.hits("heron")
    assert shell.hits("README.md")


def test_a_huge_command_that_mentions_it_does_not_hang(claude, shell):
    claude.shell("a=b(" * 100_000 + " coral-agent heron")
    assert shell.hits("heron")


def test_rank_prefers_the_words_together_then_whole_words_then_the_newer(claude, shell):
    texts = ["retry limit", "limit on retry (old)", "limit on retry (new)", "limits on retrying"]
    for text in texts:
        claude.user(text)
    claude.user("retry only")
    assert [hit["excerpt"] for hit in shell.hits("retry", "limit")] == [texts[at] for at in (0, 2, 1, 3)]


def test_since_limit_and_offset(claude, shell):
    for day in range(5):
        claude.time = START + day * 86400 + 43200
        claude.user(f"heron {day}")
    everything = shell.hits("heron")
    assert shell.hits("heron", "--limit=2", "--offset", 1) == everything[1:3]
    assert shell.hits("--since", "2026-12-04T00:00Z", "heron") == everything[:2]
    assert shell.hits("--since", "9999w", "heron") == everything
    assert "--offset 2" in shell.history("search", "heron", "--limit", 2)
    assert "5 hits" in shell.history("search", "heron", "--offset", 5, code=2)


def test_a_word_may_start_with_a_dash(claude, shell):
    claude.user("never rm -rf, push --force, -html or --limit")
    for words in ["-rf"], ["push", "--force"], ["-html"], ["--", "--limit"]:
        assert len(shell.hits(*words)) == 1


def test_no_match_says_how_to_widen(claude, shell):
    claude.user("heron")
    output = shell.history("search", "heron", "owl", "--roles", "tool")
    assert "No match for heron owl in your history (1 session)" in output
    assert "no --roles" in output
    assert "1 hit" in shell.follow(output)


def test_output_is_bounded_and_holds_no_control_sequence(claude, shell):
    for _ in range(60):
        claude.shell("ls", "\x1b]0;title\x07\x1b[31mhe\x1b[0mron\x00\x9b\u202e " * 800)
    found = shell.history("search", "heron", "--limit", 1000)
    for output in found, shell.history("context", shell.hits("heron")[0]["n"], "--window", 20):
        assert len(output) < 16_000
        assert output.replace("\n", "").isprintable()
        assert "heron heron" in output


def test_a_half_written_line_and_half_an_emoji(claude, shell):
    claude.user("heron \ud83d one\u2028two")
    row = {"type": "user", "message": {"content": "heron é"}}
    line = json.dumps(row, ensure_ascii=False).encode() + b"\n"
    before = claude.path.read_bytes() + b"not json\n"
    claude.path.write_bytes(before + line[:-5])
    (first,) = shell.hits("heron")
    assert "\ufffd" in first["excerpt"]
    claude.path.write_bytes(before + line)
    assert len(hits := shell.hits("heron")) == 2
    assert first["n"] in [hit["n"] for hit in hits]

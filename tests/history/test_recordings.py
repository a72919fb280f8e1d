"""History over transcripts that the real CLIs wrote, and over Antigravity's sample."""

import json
import shutil
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"


def place(recording, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(FIXTURES / recording, target)


def enter_claude(shell, home, scenario, session_id):
    shutil.copytree(FIXTURES / "claude/transcripts" / scenario, home / ".claude/projects/-shop")
    shell.export(CLAUDE_CODE_SESSION_ID=session_id)


def enter_codex(shell, home, *names):
    """As the last of these threads."""
    for name in names:
        recording = f"codex/transcripts/{name}.jsonl"
        thread_id = json.loads((FIXTURES / recording).read_bytes().splitlines()[0])["payload"]["id"]
        place(recording, home / f".codex/sessions/2026/12/01/rollout-2026-12-01T00-00-00-{thread_id}.jsonl")
    shell.export(CODEX_THREAD_ID=thread_id)


def test_claude_after_a_clear_with_no_supervisor(shell, home):
    enter_claude(shell, home, "compact_then_clear", "7d4fe881-38d3-4854-a224-3c780a34f258")
    assert shell.standings("look", "parser") == {"Look at the parser": "earlier session"}
    assert shell.standings("next task") == {"Start the next task": "in context"}


def test_a_claude_subagent(shell, home):
    enter_claude(shell, home, "background_and_subagent", "a71c5fc4-79c3-4fc1-844b-6c39a5855602")
    found = shell.history("search", "MARKER_FILE_BODY")
    assert "not in your context: subagent" in found
    assert "parser.py" in shell.follow(found)


def test_a_codex_fork(shell, home):
    enter_codex(shell, home, "fork_parent", "fork_child")
    assert shell.standings("third") == {"third": "earlier session"}


def test_a_codex_subagent_without_its_replay_of_the_parent(shell, home):
    enter_codex(shell, home, "subagent_child", "subagent_parent")
    assert shell.standings("review finished") == {"Review finished.": "subagent"}
    assert len(shell.hits("say hello")) == 1


def test_codex_compacted_in_mid_turn(shell, home):
    enter_codex(shell, home, "compact_auto")
    assert [(hit["role"], hit["standing"]) for hit in shell.hits("note.md")] == [("tool_result", "compacted")]


def test_pi_branches(shell):
    shell.export(PI_SESSION_FILE=str(FIXTURES / "pi/transcripts/branched.jsonl"))
    standings = shell.standings("@ctx")
    assert standings["three @ctx=90000"] == "abandoned branch"
    assert standings["one @ctx=10000"] == standings["other way @ctx=12000"] == "in context"


def test_antigravity_subagents_whose_files_share_one_name(shell, home):
    ids = [f"{letter * 8}-0000-4000-8000-000000000000" for letter in "abc"]
    for name, conversation_id in zip(("session", "subagent", "subagent"), ids, strict=True):
        logs = home / ".gemini/antigravity-cli/brain" / conversation_id / ".system_generated/logs"
        place(f"antigravity/transcripts/{name}.jsonl", logs / "transcript_full.jsonl")
    shell.export(ANTIGRAVITY_CONVERSATION_ID=ids[0])
    (hit,) = shell.hits("sound", "--roles", "assistant")
    assert hit["standing"] == "subagent"
    assert f"{ids[0]}/{ids[1]}" in shell.history("context", hit["n"])
    assert shell.hits("invoice drift")[0]["standing"] == "compacted"

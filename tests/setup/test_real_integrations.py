"""The installed command, with the integrations that we ship."""

import json
import tomllib

import pytest

HOOKS = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo héllo"}]}]}}
THEIRS = {
    ".claude/settings.json": json.dumps(HOOKS | {"model": "opus"}, indent=4, ensure_ascii=False),
    ".claude/CLAUDE.md": "# Mine\n\nBe brief.",
    ".codex/config.toml": '# Mine\nmodel = "gpt-5.4"  # for now\n\n[tui]\nterminal_title = ["project"]\n',
    ".codex/hooks.json": json.dumps(HOOKS, indent="\t") + "\n",
    ".codex/AGENTS.md": "Be brief.\n\n\n",
    ".pi/agent/settings.json": '{ "theme": "dark" }\n',
    ".pi/agent/extensions/mine.js": "export default () => {}\n",
}


def lay_out(home, files, line_end="\n"):
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8", newline=line_end)


def run(coral, *arguments):
    done = coral.run("setup", "--yes", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("files", "line_end"),
    [(THEIRS, "\n"), (THEIRS, "\r\n"), (dict.fromkeys((".claude/x", ".codex/x", ".pi/agent/x"), ""), "\n")],
    ids=["their own", "windows", "no settings"],
)
def test_undo_gives_back_every_byte(coral, home, tree, files, line_end):
    lay_out(home, files, line_end)
    before = tree()
    assert run(coral).count("Installed.") == 3
    assert run(coral).count("already set up") == 3
    run(coral, "--undo")
    assert tree() == before


def test_edits_made_since_are_kept(coral, home):
    lay_out(home, THEIRS)
    run(coral)
    assert coral.run("doctor").stdout.count("installed: ") == 3
    config, hooks = home / ".codex/config.toml", home / ".codex/hooks.json"
    config.write_text(config.read_text().replace("gpt-5.4", "gpt-6"))
    hooks.write_text(hooks.read_text().replace("echo", "printf"))
    run(coral, "--undo")
    assert tomllib.loads(config.read_text()) == {"model": "gpt-6", "tui": {"terminal_title": ["project"]}}
    assert "# for now" in config.read_text()
    assert hooks.read_text() == THEIRS[".codex/hooks.json"].replace("echo", "printf")


def test_broken_hooks_are_refused_even_with_no_config_file(coral, home):
    lay_out(home, {".codex/hooks.json": '{"hooks": {},}'})
    done = coral.run("setup", "--yes")
    assert done.returncode == 1
    assert "hooks.json" in done.stderr
    assert [path.name for path in (home / ".codex").iterdir()] == ["hooks.json"]

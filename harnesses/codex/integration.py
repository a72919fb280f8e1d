"""Codex's integration: the thread's id in the title, and two hooks that Codex is told to trust."""

import shlex
import sys
from contextlib import suppress
from functools import partial
from operator import eq
from pathlib import Path
from typing import Any

from harnesses import json_edits
from harnesses.codex import config_edits
from harnesses.codex.rollouts import codex_home
from harnesses.files import Environ
from harnesses.integration import Edit, Integration, Site, own_file

_EVENTS = {"SessionStart": "hello", "UserPromptSubmit": "wake"}
_HOOK_TIMEOUT_SECONDS = 30  # a backstop: the hook keeps a much shorter deadline of its own
# Status 2 would block the prompt, and any other shows an error, so a missing script must not fail.
_LAUNCHER = '(. "$0") 2>/dev/null; exit 0'
_SCRIPT = """\
# Written by `coral-tui setup` for Codex's hooks. No Python starts before a prompt unless its order is due.
input=$(cat)
run() {{ printf %s "$input" | {python} -I -m harnesses.codex.hook "$1" "$PPID" {command}; }}
if [ "$1" = hello ]; then
    exec >/dev/null  # or Codex would wait for it to close
    run hello &
    exit
fi
session=$(printf %.200s "$input")
session=${{session#*'"session_id":"'}}
order=$(cat {orders}/"${{session%%'"'*}}.json") || exit
due=${{order#*'"wake_after":'}}
due=${{due# }}
[ "${{due%%[!0-9]*}}" -le "$(date +%s)" ] && run wake
"""


class CodexIntegration(Integration):
    gain = "an exact link to its thread, and a fresh context when a typed prompt wakes it cold"
    activation = "Restart Codex; `codex resume` returns to the thread."

    def config_folder(self, environ: Environ) -> Path:
        return codex_home(environ)

    def instructions_file(self, environ: Environ) -> Path:
        override = codex_home(environ) / "AGENTS.override.md"
        return override if _read(override) else override.with_name("AGENTS.md")

    def edits(self, site: Site) -> list[Edit]:
        script = site.folder / "codex" / "coral-tui-hook.sh"
        text = _SCRIPT.format(
            python=shlex.quote(sys.executable),
            command=shlex.join(site.command),
            orders=shlex.quote(str(site.folder / "orders")),
        )
        return [
            own_file(script, "the script that Codex's hooks run", text),
            *_Hooks(codex_home(site.environ).absolute(), script).edits(),
        ]


class _Hooks:
    def __init__(self, home: Path, script: Path) -> None:
        self._config, self._json = home / "config.toml", home / "hooks.json"
        self._groups = {event: _group(script, name) for event, name in _EVENTS.items()}
        # Codex warns when both files define hooks, so ours go where the user's are.
        self._is_inline = False
        with suppress(ValueError):  # the edit reports it
            inline = config_edits.parsed(_read(self._config)).get("hooks")
            self._is_inline = (
                isinstance(inline, dict)
                and any(isinstance(groups, list) for groups in inline.values())
                and script.name not in (_read(self._json) or "")
            )

    def edits(self) -> list[Edit]:
        purpose = "show the thread's id in the title, and trust coral-tui's two hooks"
        config = Edit(self._config, purpose, self._add_to_config, self._remove_from_config)
        purpose = "hooks for a session's start and for each prompt"
        hooks = Edit(self._json, purpose, self._add_to_json, self._remove_from_json)
        return [config] if self._is_inline else [config, hooks]

    def _add_to_json(self, text: str | None) -> str:
        for event, group in self._groups.items():
            text = json_edits.with_item(text, ("hooks", event), group, partial(eq, group))
        return text or ""

    def _remove_from_json(self, text: str) -> str | None:
        for event, group in self._groups.items():
            text = json_edits.without_items(text, ("hooks", event), partial(eq, group)) or ""
        return text or None

    def _add_to_config(self, text: str | None) -> str:
        text = config_edits.with_title(text)
        if self._is_inline:
            for event, group in self._groups.items():
                text = config_edits.with_hook(text, event, group)
            source, defined = self._config, config_edits.parsed(text).unwrap()
        else:
            try:
                source, defined = self._json, json_edits.parsed(self._add_to_json(_read(self._json)))
            except ValueError as error:
                raise ValueError(f"it depends on {self._json}, where {error}") from None
        # Codex resolves links in CODEX_HOME, but not in its default folder.
        for path in dict.fromkeys([source, source.parent.resolve() / source.name]):
            for event, group in self._groups.items():
                text = config_edits.with_trust(text, event, group, path, defined["hooks"][event].index(group))
        return text

    def _remove_from_config(self, text: str) -> str | None:
        for event, group in self._groups.items():
            text = config_edits.without_hook(config_edits.without_trust(text, event, group), event, group)
        text = config_edits.without_title(text)
        return text if text.strip() else None


def _group(script: Path, event: str) -> dict[str, Any]:
    """Its text is what Codex trusts, so all that may change with an upgrade is in the script."""
    command = "exec " + shlex.join(["/bin/sh", "-c", _LAUNCHER, str(script), event])
    return {"hooks": [{"type": "command", "command": command, "timeout": _HOOK_TIMEOUT_SECONDS}]}


def _read(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


INTEGRATION = CodexIntegration()

"""Recognises our own commands and their output in a transcript, so that a search never finds itself."""

import re

COMMAND = "coral-agent history"
HEADING = "[coral history]"
NEXT = "Next: "

_CALL = r"""(?:[^\s;&|(]*/)?coral-agent['"]?\s+history\b(?:'[^'\n]*'|"[^"\n]*"|>&|[^;&\n])*"""
_STEP = rf"(?:^|(?<=[;&|(\n]))[ \t]*+(?:\w+=[^\s;&|(]*+[ \t]++){{0,8}}{_CALL}"
_ONLY_SET_UP = r"(?:[\s;&]|(?:cd|export|echo)\b[^;&\n>]*+)*+"
_OUTPUT = rf"""(?ms){re.escape(HEADING)} .*?(?:^{NEXT}{COMMAND}[^\n]*|\Z)|^\{{"hits":[^\n]*"""


def runs_history(command: str) -> bool:
    return without_calls(command) != command


def only_runs_history(command: str) -> bool:
    rest = without_calls(command)
    return rest != command and bool(re.fullmatch(_ONLY_SET_UP, rest))


def without_calls(command: str) -> str:
    return re.sub(_STEP, "", command) if "coral-agent" in command else command


def without_output(result: str) -> str:
    """For a result that holds other output too, or that reached the agent by another call."""
    is_ours = f"{NEXT}{COMMAND}" in result or '{"hits":[{"n":' in result
    return re.sub(_OUTPUT, "", result) if is_ours else result

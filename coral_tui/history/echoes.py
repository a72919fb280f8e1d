"""Recognises our own commands and their output in a transcript, so that a search never finds itself."""

import re

COMMAND = "coral-agent history"
HEADING = "[coral history]"
NEXT = "Next: "

_CALL = r"""(?:[^\s;&|(]*/)?coral-agent['"]?\s+history\b(?:'[^'\n]*'|"[^"\n]*"|>&|[^;&\n])*"""
_STEP = rf"(?:^|(?<=[;&|(\n]))[ \t]*+(?:\w+=[^\s;&|(]*+[ \t]++){{0,8}}{_CALL}"
_ONLY_SET_UP = r"(?:[\s;&]|(?:cd|export)\b[^;&\n>]*+|echo\b[^\w;&\n>]*+)*+"
_JSON_START = r'\{"hits":\[(?:\{"n":\d+,"session":|\],"total":\d+,"total_is_exact")'
_OUTPUT = rf"""(?ms){re.escape(HEADING)} .*?(?:^{NEXT}{COMMAND}[^\n]*|\Z)|^{_JSON_START}[^\n]*"""


def runs_history(command: str) -> bool:
    return without_calls(command) != command


def only_runs_history(command: str) -> bool:
    rest = without_calls(command)
    return rest != command and bool(re.fullmatch(_ONLY_SET_UP, rest))


def without_calls(command: str) -> str:
    return re.sub(_STEP, "", command) if "coral-agent" in command else command


def without_output(result: str) -> str:
    """For a result that holds other output too, or that reached the agent by another call."""
    is_ours = " history" in result and (f"{NEXT}{COMMAND}" in result or f"\n{HEADING} " in result)
    is_ours = is_ours or ("{" in result and '{"hits":[{"n":' in result)
    return re.sub(_OUTPUT, "", result) if is_ours else result

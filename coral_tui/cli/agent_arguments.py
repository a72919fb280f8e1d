"""Argument parsing that the `coral-agent` command groups share."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from coral_tui.errors import UsageError


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, operands: str, description: str) -> None:
        # With no width, argparse imports shutil and three compressors to ask the terminal for one.
        formatter = partial(argparse.HelpFormatter, width=100)
        usage = f"{command} {operands} [options]"
        super().__init__(command, usage, description, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")

    def parse_with_words(self, arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
        """Whatever is not exactly one of the options is a word, even if it starts with a dash."""
        options: list[str] = []
        words: list[str] = []
        rest = iter(arguments)
        for argument in rest:
            action = self._option_string_actions.get(argument.partition("=")[0])
            if argument == "--":
                words += rest
            elif action is None:
                words.append(argument)
            elif action.nargs == 0 or "=" in argument:
                options.append(argument)
            else:
                value = next(rest, None)
                options.append(argument if value is None else f"{argument}={value}")
        return self.parse_args(options), words


def whole_number(least: int, most: int = 10**18) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
            bounds = f"from {least} to {most}" if most < 10**18 else f"of at least {least}"
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number {bounds}")
        return int(text)

    return parse

"""Failures that reach a person as one plain sentence, with the exit code that goes with them."""


class CoralError(Exception):
    exit_code = 1


class UsageError(CoralError):
    exit_code = 2


class NotSafeError(CoralError):
    exit_code = 3

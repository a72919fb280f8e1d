"""What a `codex` command line asks for."""

from collections.abc import Sequence

from msgspec import Struct

_OPTIONS_WITH_VALUES = {
    *("-a", "-c", "-C", "-i", "-m", "-p", "-s", "--add-dir", "--ask-for-approval", "--cd", "--config"),
    *("--disable", "--enable", "--env", "--image", "--local-provider", "--model", "--profile", "--remote"),
    *("--remote-auth-token-env", "--sandbox"),
}
_ONE_SHOT_OPTIONS = ("-h", "-V", "--help", "--version", "--codex-run-as", "--sandbox-policy")
# Any other first word is a prompt, or one of the subcommands that open the TUI.
_OTHER_SUBCOMMANDS = {
    *("a", "app", "app-server", "apply", "archive", "cloud", "completion", "debug", "delete", "doctor", "e"),
    *("exec", "exec-server", "execpolicy", "features", "help", "login", "logout", "mcp", "mcp-server"),
    *("migrate-nfs-db", "migrate-rollouts", "plugin", "queue", "remote-control", "responses-api-proxy"),
    *("review", "sandbox", "stdio-to-uds", "unarchive", "update"),
}


class CommandLine(Struct, frozen=True):
    is_interactive: bool
    resumes: str | None  # a thread's id or name
    folder: str | None
    is_remote: bool  # its threads are on another server's disk


def parse_command_line(argv: Sequence[str]) -> CommandLine:
    words: list[str] = []
    options: dict[str, str] = {}
    rest = iter(argv[1:])
    for argument in rest:
        if argument == "--":
            break
        if argument in _OPTIONS_WITH_VALUES:
            options[argument] = next(rest, "")
        elif argument.startswith("-"):
            name, _, value = argument.partition("=")
            options[name] = value
        else:
            words.append(argument)
    subcommand, target = [*words, "", ""][:2]
    return CommandLine(
        is_interactive=subcommand not in _OTHER_SUBCOMMANDS
        and not any(name.startswith(_ONE_SHOT_OPTIONS) for name in options),
        resumes=target if subcommand == "resume" and target else None,
        folder=options.get("-C") or options.get("--cd"),
        is_remote="--cloud" in options or not options.get("--remote", "unix:").startswith("unix:"),
    )

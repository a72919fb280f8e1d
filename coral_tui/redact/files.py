"""Files that hold nothing but secrets, whose contents are withheld whole."""

import posixpath
import re
from functools import lru_cache

from coral_tui.redact.text import MARK

_SENSITIVE = r"""(?x) (?:^|/) (?:
      \.env(?:rc|[._*?~-][^/]*)? | \.en?[*?]+v? | [^/]+\.env(?:\.(?:local|bak|old|prod\w*))?
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars|my\.cnf|vault-token)
    | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | [^/]+\.(?:pem|key|p12|pfx|jks|keystore|ppk|tfvars|tfstate)
    | \.?(?:credentials|secrets?)\.(?:json|ya?ml|toml) | (?:service[_-]account|client_secret)[^/]*\.json
    | \.aws/credentials | \.kube/config | \.docker/config\.json | gh/hosts\.yml | oauth_creds\.json
    | (?:\.codex|agent)/auth\.json | etc/shadow | proc/[^/]+/environ
    | \.(?:ssh|aws)/(?:id_)?\* | \.aws/cred\w*\* | run/secrets/.+ | application_default_credentials\.json
    | \.(?:cargo|gem)/credentials | credentials\.tfrc\.json | \.tfvars\.json | \.s3cfg
    | kubeconfig(?:\.ya?ml)?
) $"""
_CODE = ("process.", "import.meta.", "os.", "self.", "this.", "deno.")  # as in process.env
_TEMPLATES = (".example", ".sample", ".template", ".dist")
# These take a file's name and show nothing of what it holds.
_HARMLESS = r"\s*(?:ls|stat|test|\[|touch|chmod|chown|rm|wc|git (?:add|rm|status|check-ignore))\s"
_ECHOED = r"^\s*(?:echo|printf)\s[^<>&]*"
# These hand a file to a program, which has no cause to print it.
_LOADED = r"""(?x)
      (?:^|(?<=[;&|(\n'"])|(?<=then\ )) [ \t]{0,20}+ (?:source|\.) [ \t]++ [^\s;&|]++
    | --env-file[=\ ][^\s;&|]++ | \bdotenv\ -[ef]\ [^\s;&|]++
    | \b(?:export|env)\ \$\((?:cat|grep)\ [^()|\n]{1,200}+(?:\|\ ?xargs)?\)
    | \b(?:ssh|scp|sftp)\ (?:[^;&|\n]{0,100}?\ )?-i\ [^\s;&|]++
    | \bcp\ (?:-n\ )?[\w./-]{1,200}\.(?:example|sample|template|dist)\ [^\s;&|]++"""
_SHOWS_VARIABLES = r"""(?x)
      \b(?:echo|printf)\b[^;&\n]{0,500}?\$[{A-Za-z_] | <<
    | \b(?:printenv|declare|typeset|envsubst|environ|getenv|ENV|xtrace|config|inspect)\b | process\.env
    | (?<![\w./-])(?:env|set|export)(?:\ -[p0])?\ ?(?:$|[;&|>)\n'"])
    | \b(?:set|bash|sh|zsh)\ -[a-z]{0,4}[xv]"""
_INSIDE_SENSITIVE_FOLDER = r"\bcd \S{0,200}\.(?:aws|kube|ssh|docker)\b[^\n]{0,200}?\b(?:cat|head|tail|grep) "
_EXCLUDED = r"""--exclude[= ]\S+|![^\s'"]+"""
# How grep names a file: "path:text", and "path-12-text" for the lines around a match.
# The look-ahead settles most lines in one step.
_GREP_PATH = r"\n[ \t]{0,8}+(?=[^ \t\n:-]*+[:-])((?:[\w./~@]{1,300}+|-(?!\d+-)){1,40}+)(?::|-\d+-)"
_GREP_LINE = _GREP_PATH + r"([^\n]*)"
# How git diff, head and tail name the file that follows.
_FILE_HEADING = r"\n(?:diff --git \S+ (\S+)|==> (\S+) <==)(?=\n)"


@lru_cache(maxsize=4096)
def is_sensitive_path(path: str) -> bool:
    name = path.lower().replace("\\", "/")[-300:]
    if "/." in name or "//" in name:
        name = posixpath.normpath(name)
    return bool(re.search(_SENSITIVE, name)) and not name.endswith(_TEMPLATES) and not name.startswith(_CODE)


def names_sensitive_file(command: str) -> bool:
    """Whether a shell command may print or write what a sensitive file holds."""
    if "cd " in command and re.search(_INSIDE_SENSITIVE_FOLDER, command):
        return True
    if not any(map(is_sensitive_path, _file_names(command))):
        return False
    rest = re.sub(_LOADED, "", command)
    if rest != command and re.search(_SHOWS_VARIABLES, rest):
        rest = command
    steps = re.split(r"&&|\|\||[;\n]", re.sub(_EXCLUDED, "", rest))
    return any(any(map(is_sensitive_path, _file_names(_part_that_opens_files(step)))) for step in steps)


def _part_that_opens_files(step: str) -> str:
    if re.search(r"[|`]|\$\(", step):
        return step
    return "" if re.match(_HARMLESS, step) else re.sub(_ECHOED, "", step)


def redact_file_lines(output: str) -> str:
    """Withholds sensitive files from the output of a command that covers many, such as `grep -r`."""
    text = f"\n{output}"
    if any(map(is_sensitive_path, set(re.findall(_GREP_PATH, text)))):
        text = re.sub(_GREP_LINE, _without_sensitive_line, text)
    if "\ndiff --git " in text or "\n==>" in text:
        headings = list(re.finditer(_FILE_HEADING, text))
        starts = [heading.start() for heading in headings] + [len(text)]
        text = text[: starts[0]] + "".join(
            f"{heading[0]}\n{MARK}"
            if is_sensitive_path(heading[1] or heading[2])
            else text[heading.start() : end]
            for heading, end in zip(headings, starts[1:], strict=True)
        )
    return text[1:]


def _without_sensitive_line(line: re.Match[str]) -> str:
    return line[0].removesuffix(line[2]) + MARK if line[2] and is_sensitive_path(line[1]) else line[0]


def _file_names(command: str) -> set[str]:
    """The words that could be files. `row.key` is far more often code than a file, unless it has a folder."""
    words = set(re.findall(r"[\w.*?/~-]+", command))
    shows_files = re.search(r"\b(?:cat|head|tail|less|base64|openssl)\b", command)
    return {
        word
        for word in words
        if ("." in word or "/" in word or "_" in word)
        and (shows_files or "/" in word or not word.endswith(".key"))
    }

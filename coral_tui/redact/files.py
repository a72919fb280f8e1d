"""Files that hold nothing but secrets, whose contents are withheld whole."""

import re

_SENSITIVE = r"""(?x) (?:^|/) (?:
      \.env(?:rc|[._*-][^/]*)? | [^/]+(?<!process)(?<!meta)(?<!os)\.env
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars|my\.cnf|vault-token)
    | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | [^/]+\.(?:pem|key|p12|pfx|jks|keystore|ppk|tfvars|tfstate)
    | \.?(?:credentials|secrets?)\.(?:json|ya?ml|toml) | (?:service[_-]account|client_secret)[^/]*\.json
    | \.aws/credentials | \.kube/config | \.docker/config\.json | gh/hosts\.yml | oauth_creds\.json
    | (?:\.codex|agent)/auth\.json | etc/shadow | proc/[^/]+/environ
) $"""
_TEMPLATES = (".example", ".sample", ".template", ".dist")
# These take a file's name and show nothing of what it holds.
_HARMLESS = r"\s*(?:ls|stat|test|\[|touch|chmod|chown|rm|wc|git (?:add|rm|status|check-ignore))\s"
_EXCLUDED = r"""--exclude[= ]\S+|![^\s'"]+"""


def is_sensitive_path(path: str) -> bool:
    name = path.lower().replace("\\", "/")[-300:]
    return bool(re.search(_SENSITIVE, name)) and not name.endswith(_TEMPLATES)


def names_sensitive_file(command: str) -> bool:
    """Whether a shell command may print or write what a sensitive file holds."""
    if not any(map(is_sensitive_path, _file_names(command))):
        return False
    steps = re.split(r"&&|\|\||[;\n]", re.sub(_EXCLUDED, "", command))
    return any(
        any(map(is_sensitive_path, _file_names(step)))
        for step in steps
        if re.search(r"[|`]|\$\(", step) or not re.match(_HARMLESS, step)
    )


def _file_names(command: str) -> set[str]:
    """The words that could be files. `row.key` is far more often code than a file, unless it has a folder."""
    words = set(re.findall(r"[\w.*/~-]+", command))
    shows_files = re.search(r"\b(?:cat|head|tail|less|base64|openssl)\b", command)
    return {
        word
        for word in words
        if ("." in word or "/" in word or "_" in word)
        and (shows_files or "/" in word or not word.endswith(".key"))
    }

import pytest

TOKEN = "ghp_" + "Zebra7" * 6


def everything_shown(shell, word="heron"):
    number = shell.hits(word)[0]["n"]
    return shell.history("search", word) + shell.history("context", number, "--window", 20)


def test_a_token_is_neither_shown_nor_found(agent, shell):
    queries = [TOKEN, "ghp_", "Zebra7", "REDACTED", "r"]
    agent.user("heron")
    before = [shell.history("search", query) for query in queries[:4]]
    agent.user(f"use {TOKEN}")
    agent.shell(f"login {TOKEN}", f"got {TOKEN[:9]}\x1b[1m{TOKEN[9:]}")
    assert "Zebra" not in everything_shown(shell)
    assert [shell.history("search", query) for query in queries[:4]] == before
    assert not any(shell.hits(query) for query in queries)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat .env", "COLOUR=zebra"),
        ("cd app && grep COL './.env.local' | sort", "COLOUR=zebra"),
        ("ls .env; head ~/.aws/credentials", "zebra"),
        ("cat > .env <<EOF\nCOLOUR=zebra\nEOF", ""),
        ("echo zebra >> .env", ""),
        ("grep -rn -A1 COL .", "a.py:1:COL\n./.env:1:COLOUR=zebra\n./.env-2-SIZE=zebra"),
        ("git diff", "diff --git a/.env b/.env\n+COLOUR=zebra\ndiff --git a/a.py b/a.py\n+COL"),
        ("head .*", "==> .env <==\nCOLOUR=zebra"),
    ],
)
def test_a_sensitive_file_in_a_shell_command_stays_out(agent, shell, command, output):
    agent.user("heron")
    agent.shell(command, output)
    assert "zebra" not in everything_shown(shell)
    assert not shell.hits("zebra")
    assert bool(shell.hits("a.py", "COL")) == ("a.py" in output)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Read", {"file_path": "/shop/.env"}),
        ("Write", {"file_path": "/shop/.env", "content": "COLOUR=zebra"}),
        ("Grep", {"pattern": "COL", "path": "/shop/.env"}),
        ("mcp__files__read", {"files": [{"location": "/shop/.env"}]}),
    ],
)
def test_a_sensitive_file_in_any_tool_stays_out(claude, shell, tool, arguments):
    claude.tool("call", tool, arguments)
    claude.result("call", "COLOUR=zebra")
    assert "zebra" not in everything_shown(shell, "/shop/.env")
    assert not shell.hits("zebra")


def test_a_sensitive_file_that_the_person_printed_stays_out(claude, shell):
    claude.user("<bash-input>cat .env</bash-input>")
    claude.user("<bash-stdout>COLOUR=zebra</bash-stdout>")
    claude.user("heron")
    assert "zebra" not in everything_shown(shell)


@pytest.mark.parametrize(
    "command", ["cat .env.example", "ls -l .env && make", "grep -r process.env --exclude=.env ."]
)
def test_a_command_that_cannot_print_one_stays_in(claude, shell, command):
    claude.shell(command, "zebra")
    assert shell.hits("zebra")

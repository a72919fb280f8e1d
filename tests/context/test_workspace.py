import os

import pytest

from tests.history.sessions import Claude


@pytest.fixture
def agent(home):
    session = Claude(home)
    session.user("Fix the cart.")
    return session


def touch(agent, path, tool="Read", failed=False, **arguments):
    call_id = f"call{agent.time}"
    agent.tool(call_id, tool, {"file_path": str(path), **arguments})
    agent.message(
        "user", [{"type": "tool_result", "tool_use_id": call_id, "content": "", "is_error": failed}]
    )


def test_a_recent_file_is_read_fresh_and_an_older_one_is_only_named(agent, shop, wake):
    touch(agent, shop / "cart.py", "Write", content="as it was")
    (shop / "cart.py").write_text("as it is")
    recent, older = wake(agent, 7100).text, wake(agent, 7300).text
    assert "```\nas it is\n```" in recent
    assert "as it was" not in recent
    assert "as it is" not in older
    assert "./: cart.py*" in older
    assert "* Write: cart.py" in older


def test_a_long_file_is_shown_where_it_was_edited(agent, shop, wake):
    (shop / "cart.py").write_text("".join(f"line_{number} = 0\n" for number in range(1, 3000)))
    touch(agent, shop / "cart.py", "Edit", new_string="line_2000 = 0")
    assert "from line 1992 (data):\n```\nline_1992 = 0\n" in wake(agent).text


def test_a_refused_read_is_marked_and_gives_no_content(agent, shop, wake):
    (shop / "wages.txt").write_text("private")
    touch(agent, shop / "wages.txt", failed=True)
    text = wake(agent).text
    assert "! Read: wages.txt" in text
    assert "private" not in text


def test_odd_files_give_no_content_and_do_not_stall(agent, shop, wake):
    os.mkfifo(shop / "pipe.txt")
    os.mkfifo(shop / "MEMORY.md")
    (shop / "logo.bin").write_bytes(b"\x89PNG\0")
    (shop / "loop.txt").symlink_to("loop.txt")
    (shop / "zeros.txt").symlink_to("/dev/zero")
    for name in ("pipe.txt", "logo.bin", "loop.txt", "zeros.txt", "gone.txt", ".", "/dev/zero", "nul\0.txt"):
        touch(agent, shop / name)
    assert not {"files", "memory"} & {block.name for block in wake(agent).blocks}


def test_a_huge_file_gives_its_head(agent, shop, wake):
    (shop / "huge.log").write_text("an entry\n" * 20_000)
    os.truncate(shop / "huge.log", 50 * 10**9)
    touch(agent, shop / "huge.log")
    assert "an entry […]" in wake(agent).text


def test_sensitive_files_give_no_content_by_any_name(agent, shop, home, wake):
    (shop / ".env").write_text("swordfish")
    (home / ".aws").mkdir()
    (home / ".aws/credentials").write_text("swordfish")
    (home / "stored").write_text("swordfish")
    links = {
        "a.txt": ".env",
        "MEMORY.md": "a.txt",
        "cloud": "../.aws",
        ".netrc": "../stored",
        "b.txt": ".netrc",
    }
    for name, target in links.items():
        (shop / name).symlink_to(target)
    for name in (".env", "a.txt", "b.txt", "cloud/credentials"):
        touch(agent, shop / name)
    agent.shell("echo swordfish > .env", "")
    agent.shell("cat .env a.txt", "swordfish")
    assert "swordfish" not in wake(agent).text


def test_memory_is_the_agents_own_else_the_folders_else_the_harnesses(agent, shop, wake):
    (agent.path.parent / "memory").mkdir()
    for path in (agent.path.parent / "memory/MEMORY.md", shop / "MEMORY.md", shop / "ada.md"):
        path.write_text(f"kept in {path}")
        text = wake(agent, memory_path="ada.md").text
        assert f"kept in {path}" in text
        assert text.count("kept in") == 1


def test_files_that_a_search_found_are_named_if_they_exist(agent, shop, wake):
    (shop / "src").mkdir()
    (shop / "src/till.py").write_text("never opened")
    agent.shell("grep -rn os.path .", "src/till.py:3:x\nsrc/gone.py:4:x")
    context = wake(agent)
    assert next(b.text for b in context.blocks if b.name == "file names").endswith("\nsrc/: till.py\n```")
    assert "never opened" not in context.text

from coral_tui.cli.main import main
from tests.history.sessions import Codex


def test_a_fork_does_not_hear_what_its_parent_said_later(home, shell, capsys):
    parent, fork = Codex(home), shell.enter(Codex(home))
    parent.user("heron before")
    fork.path.write_text("")
    fork.row("session_meta", id=fork.id, forked_from_id=parent.id, timestamp=parent.tick())
    parent.user("heron afterwards")
    for _ in ("from the transcripts", "from the index"):
        (hit,) = shell.hits("heron")
        assert hit["excerpt"] == "heron before"
        assert "afterwards" not in shell.history("context", hit["n"])
        assert main(["index"]) == 0
        capsys.readouterr()

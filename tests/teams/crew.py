"""A team on record, whose members are Pi sessions with no process behind them."""

import json
import os
import subprocess

from coral_tui.paths import data_folder
from coral_tui.store.agents import Member, record_member
from coral_tui.store.sessions import record_session
from coral_tui.store.state import open_state
from coral_tui.teams.board import Board, standings
from harnesses import transcript_files
from tests.product import SCRIPTS


class Crew:
    def __init__(self, home, *names):
        self.home, self.members, self.variables = home, {}, {"person": {}}
        self.board = Board(data_folder(), 1)
        for name in names:
            self.join(name)

    def join(self, name, team="work", team_id=1, joined_at=0):
        number = len(self.members) + 1
        member = Member(f"{number}@1", name, team, team_id, joined_at=joined_at)
        session_id = f"00000000-0000-4000-8000-{number:012}"
        path = self.home / f"2026-01-01T00-00-00-000Z_{session_id}.jsonl"
        path.write_text(json.dumps({"type": "session", "version": 3, "id": session_id, "cwd": "/"}) + "\n")
        self.members[name], self.variables[name] = member, {"PI_SESSION_FILE": str(path)}
        state = open_state(data_folder())
        record_member(state, member)
        record_session(state, member.key, transcript_files("pi").of_caller(self.variables[name]), 0)

    def standing(self, name):
        return standings(data_folder(), [self.members[name]])[self.members[name].key]

    def unread(self):
        return {name: count for name in self.members if (count := self.standing(name).unread)}

    def start(self, name, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environ = os.environ | self.variables[name]
        return subprocess.Popen([SCRIPTS / "coral-agent", *arguments], env=environ, text=True, **pipes)

    def run(self, name, *arguments, stdin="", code=0):
        """What it printed, warnings first."""
        process = self.start(name, *arguments)
        output, errors = process.communicate(stdin, timeout=120)
        assert process.returncode == code, errors
        assert "Traceback" not in errors
        return errors + output

    def json(self, name, *arguments, **options):
        return json.loads(self.run(name, *arguments, "--json", **options))

"""The Codex integration, installed with a stub in place of coral-tui's command."""

import json
import shlex

from harnesses.codex.integration import INTEGRATION
from harnesses.integration import Site

HOLD = """echo '{"hold": true}'"""
FAULTS = {
    "rubbish": "echo '<html>'; echo oops >&2",
    "wrong type": """echo '{"hold": "yes"}'""",
    "crash": f"{HOLD}; exit 2",
    "slow": "exec sleep 60",
}


class Stub:
    def __init__(self, home, **environ):
        self.folder = home / "coral's brídge $x"
        (self.folder / "orders").mkdir(parents=True)
        self.program = self.folder / "stub"
        self.site = Site({"HOME": str(home), **environ}, (str(self.program),), self.folder)
        self.answer(HOLD)

    def answer(self, script):
        record = shlex.quote(str(self.folder)) + '/"$1".$$'
        save = f"cat > {record}.part; mv {record}.part {record}.call"
        self.program.write_text(f'#!/bin/sh\n{save}\n[ "$1" = wake ] || exit 0\n{script}\n')
        self.program.chmod(0o755)

    def calls(self, event):
        paths = sorted(self.folder.glob(f"{event}.*.call"), key=lambda path: path.stat().st_mtime_ns)
        return [json.loads(path.read_text()) for path in paths]

    def order(self, session_id, wake_after=1.5):
        (self.folder / "orders" / f"{session_id}.json").write_text(json.dumps({"wake_after": wake_after}))

    def install(self):
        for edit in INTEGRATION.edits(self.site):
            edit.path.parent.mkdir(parents=True, exist_ok=True)
            edit.path.write_text(edit.add(edit.path.read_text() if edit.path.exists() else None))
        return self

    def uninstall(self):
        for edit in INTEGRATION.edits(self.site):
            if (left := edit.remove(edit.path.read_text())) is None:
                edit.path.unlink()
            else:
                edit.path.write_text(left)

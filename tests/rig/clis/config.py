"""Add to a CLI's JSON settings without losing what a test or another agent put there."""

import json


def add_defaults(path, defaults):
    current = json.loads(path.read_text()) if path.exists() else {}
    merged = _merge(current, defaults)
    if merged != current:
        # A running CLI may read the file at any moment.
        draft = path.with_name(f"{path.name}.new")
        draft.write_text(json.dumps(merged, indent=2))
        draft.replace(path)


def _merge(current, defaults):
    if not (isinstance(current, dict) and isinstance(defaults, dict)):
        return current
    return current | {key: _merge(current.get(key, value), value) for key, value in defaults.items()}

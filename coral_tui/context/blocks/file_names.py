"""The files of the work by name alone, one line for each folder."""

import posixpath

from coral_tui.context.layout import fenced, fitted, safe
from coral_tui.context.material import Material

COUNT = 200
_LABEL = "Files in this work, by folder (data; * you wrote it)"


def write(material: Material, budget_tokens: int) -> str:
    def render(count: int) -> str:
        folders: dict[str, list[str]] = {}
        for touch in material.files[:count]:
            folder, name = posixpath.split(material.short(touch.path))
            folders.setdefault(folder or ".", []).append(name + "*" * (touch.contact == "written"))
        rows = (f"{posixpath.join(folder, '')}: {', '.join(names)}" for folder, names in folders.items())
        return fenced(_LABEL, safe("\n".join(" ".join(row.split()) for row in rows)))

    return fitted(render, min(COUNT, len(material.files)), budget_tokens)


def read(label: str, text: str) -> list[tuple[str, bool]]:
    """Each path, and whether it was written."""
    rows = [row.partition("/: ") for row in text.replace("\\@", "@").split("\n")] if label == _LABEL else []
    return [
        (f"{folder}/{name.strip('`').removesuffix('*')}", name.endswith("*"))
        for folder, _, names in rows
        for name in names.split(", ")
        if name
    ]

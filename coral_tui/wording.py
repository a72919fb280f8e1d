"""Numbers and outside text, as every front end shows them."""

import re


def tokens(count: int | None) -> str:
    if count is None:
        return "?"
    if count < 1000:
        return str(count)
    if count < 999_500:
        return f"{count / 1000:.0f}k"
    return f"{count / 1e6:.2f}".rstrip("0").rstrip(".") + "M"


def dollars(usd: float | None) -> str:
    if usd is None:
        return "unpriced"
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def duration(seconds: float) -> str:
    whole = max(0, round(seconds))
    if whole < 60:
        return f"{whole}s"
    if whole < 3600:
        return f"{whole // 60}m"
    if whole < 2 * 86400:
        return f"{whole // 3600}h" + (f" {whole % 3600 // 60}m" if whole % 3600 >= 60 else "")
    return f"{whole // 86400}d"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """`text` without anything that a terminal would obey. Newlines and tabs stay."""
    return re.sub(
        r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P^_X][^\x07\x1b\n]*(?:\x07|\x1b\\)"
        r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]",
        "",
        text,
    )


def one_line(text: str) -> str:
    return " ".join(printable(text).split())

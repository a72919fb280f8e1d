"""Single values as people write them: "yes", "225k", "1h 30m". Each reader gives None for the rest."""

import re

_SWITCH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_NUMBER = r"\d{1,12}(?:\.\d{1,12})?"
_TOKEN_UNITS = {"": 1, "k": 1000, "m": 1_000_000}
_TIME_UNITS = {
    name: seconds
    for names, seconds in {
        "s sec secs second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": 86400,
    }.items()
    for name in names.split()
}


def _ungrouped(text: str) -> str:
    return re.sub(r"(?<=\d)[,_'\s](?=\d{3}(?!\d))", "", text)


def _whole_if_possible(number: float) -> float:
    return int(number) if number.is_integer() else number


def read_switch(text: str) -> bool | None:
    return _SWITCH.get(text)


def read_choice(text: str) -> str:
    return re.sub(r"[\s_-]+", "-", text)


def read_tokens(text: str) -> int | None:
    # "1,500m" could be either 1.5 or 1500, so digits are grouped only where no unit follows.
    match = re.fullmatch(rf"({_NUMBER})\s*([km]?)", _ungrouped(text) if text[-1:].isdigit() else text)
    return round(float(match[1]) * _TOKEN_UNITS[match[2]]) if match else None


def read_days(text: str) -> int | None:
    match = re.fullmatch(r"(\d{1,12})\s*(?:d|days?)?", _ungrouped(text))
    return int(match[1]) if match else None


def read_seconds(text: str) -> float | None:
    if re.fullmatch(_NUMBER, plain := _ungrouped(text)):
        return _whole_if_possible(float(plain))
    part = rf"({_NUMBER})\s*([a-z]+)\s*"
    parts = re.findall(part, text)
    if not re.fullmatch(f"(?:{part})+", text) or any(unit not in _TIME_UNITS for _, unit in parts):
        return None
    return _whole_if_possible(sum(float(number) * _TIME_UNITS[unit] for number, unit in parts))


def read_dollars(text: str) -> float | None:
    match = re.fullmatch(r"\$?\s*(\d*\.?\d+(?:e-\d+)?)", text)
    return float(match[1]) if match else None


def show_switch(on: bool) -> str:
    return "on" if on else "off"


def show_tokens(count: int) -> str:
    """Exact, unlike the figures in tables, so that what is shown can be saved again."""
    if count % 1000:
        return f"{count:,}"
    return f"{count // 1000}k" if count % 1_000_000 else f"{count // 1_000_000}M"


def show_seconds(seconds: float) -> str:
    for unit in "dhm":
        if seconds and seconds % _TIME_UNITS[unit] == 0:
            return f"{seconds // _TIME_UNITS[unit]:.0f}{unit}"
    return f"{seconds:.10g}s"


def show_dollars(usd: float) -> str:
    return f"${usd:g}"

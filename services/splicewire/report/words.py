"""Numbers and lists as they are written in a sentence."""

from collections.abc import Iterable


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def p_value(value: float | None) -> str:
    return "NA" if value is None else f"{value:.2g}" if value >= 0.001 else f"{value:.0e}"

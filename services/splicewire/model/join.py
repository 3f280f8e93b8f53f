"""Joining tables by the names of their samples, and explaining why they do not join."""

import difflib
import re
from collections.abc import Sequence

from splicewire.errors import InputError, quoted
from splicewire.model.matrix import Matrix


def shared_samples(psi: Matrix, expression: Matrix, notes: list[str] | None = None) -> list[str]:
    """The samples that are in both tables, sorted by name."""
    return join_names(psi.columns, expression.columns, "the PSI table", "the expression table", notes)


def join_names(
    first: Sequence[str],
    second: Sequence[str],
    first_place: str,
    second_place: str,
    notes: list[str] | None = None,
) -> list[str]:
    """The sample names that are in both places, sorted. `notes` gets those that are left out.

    It is an error if there are none, or if a sample would be lost to a difference in spelling.
    """
    shared = sorted(set(first) & set(second))
    only_first, only_second = sorted(set(first) - set(second)), sorted(set(second) - set(first))
    opening = "Some samples are spelled in two ways." if shared else "No sample is in both tables."
    if pairs := respelled(only_first, only_second):
        by_r = all(one == r_name(other) or other == r_name(one) for one, other in pairs.items())
        raise InputError(
            f"{opening} In {first_place}: {quoted(pairs)}; in {second_place}: {quoted(pairs.values())}"
            f"{' (renamed by R?)' if by_r else ''}. Samples are joined by name, so spell them alike."
        )
    if not shared:
        near = [match for name in only_first[:3] for match in difflib.get_close_matches(name, only_second, 1)]
        raise InputError(
            f"{opening} In {first_place}: {quoted(only_first)}; in {second_place}: "
            f"{quoted(dict.fromkeys(near + only_second))}. Samples are joined by name, so name them alike."
        )
    for names, place in ((only_first, first_place), (only_second, second_place)):
        if names and notes is not None:
            notes.append(f"Left out the samples that are only in {place}: {quoted(names)}.")
    return shared


def respelled(first: Sequence[str], second: Sequence[str]) -> dict[str, str]:
    """The names of `first` that `second` has but for case, punctuation, R's X, or leading zeros."""
    spellings = {_outline(name): name for name in second}
    return {name: spellings[_outline(name)] for name in first if _outline(name) in spellings}


def r_name(name: str) -> str:
    """What R's `make.names` makes of a name."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X" + name)


def _outline(name: str) -> str:
    # Marks between digits stay, as one kind: "1_11" and "11_1" are different samples.
    words = re.findall(r"\d+|[^\W\d_]+", re.sub(r"^X(?=[\W\d_])", "", name).lower())
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(word.lstrip("0") or "0" for word in words))

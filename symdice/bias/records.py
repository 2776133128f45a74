"""Tallied text as counts of faces, beside the die that was given, that the file names, or that the faces suggest."""

import re
from collections import Counter
from typing import NamedTuple

from symdice.algebra.scalars import Outcome
from symdice.arguments import brief
from symdice.bias.columns import DIE_TYPE, MISSING, USUAL_SIZES, Column, Kind, folded, number
from symdice.bias.formats import OFFER
from symdice.bias.sample import weights_of
from symdice.die import Die, d
from symdice.errors import SymdiceError

Weights = dict[Outcome, int]  # empty while the die is not known
Entries = list[tuple[Column, str, int]]  # where a face is written, how, and how often it came up

_NAME_THE_DIE = 'name the die (die= in Python), as in --die 2d6, --die dF or --die "d{0..9}"'


class Record(NamedTuple):
    """The counts, the die to test them against, and notes on how the file was read."""

    counts: dict[Outcome, int]
    die: Die
    notes: list[str]


def key(text: str) -> Outcome:
    """What all the spellings of one face share."""
    return folded(text) if (value := number(text)) is None else value


def records_of(dice: dict[str, Entries], weights: Weights, kind: Kind, notes: list[str]) -> dict[str, Record]:
    types = {name: found[0] if (found := DIE_TYPE.search(folded(name))) else "" for name in dice}
    if "d1" in types.values():  # D1, D2 and D3 number the dice
        types = dict.fromkeys(dice, "")
    die_type, *others = set(types.values())
    if others and weights:
        raise SymdiceError(f"the file names several types of die, {brief(list(dice))}; leave out --die")
    if others:
        return {name: _record(entries, _of_type(types[name], entries), kind, notes) for name, entries in dice.items()}
    pooled = [entry for entries in dice.values() for entry in entries]
    together = _record(pooled, weights or _of_type(die_type, pooled), kind, notes)
    if len(dice) == 1:
        return dict.fromkeys(dice, together)
    shared = weights_of(together.die)
    records = {name: _record(entries, shared, kind, notes) for name, entries in dice.items()}
    for name in [] if weights or die_type else records:  # a d6 beside a d20 must not be tested as one
        highest = max((face for face in records[name].counts if isinstance(face, int)), default=len(shared))
        own = min(size for size in (*USUAL_SIZES, len(shared)) if size >= min(highest, len(shared)))
        if (own / len(shared)) ** sum(records[name].counts.values()) < 1e-6:
            raise SymdiceError(f"{name!r} never shows more than {own}; choose one --column, or {_NAME_THE_DIE}")
    return records | {"together": together}


def _of_type(die_type: str, entries: Entries) -> Weights:
    if not die_type:
        return {}
    if not (plain := re.fullmatch(r"(\d{0,4})d(\d{1,6})", die_type)):
        raise SymdiceError(f"the file has throws of {die_type[:40]!r}; {_NAME_THE_DIE}")
    from_zero = die_type in ("d10", "d100") and any(number(text) == 0 for _, text, _ in entries)
    return weights_of(int(plain[1] or 1) @ d(int(plain[2])) - int(from_zero))


def _record(entries: Entries, weights: Weights, kind: Kind, notes: list[str]) -> Record:
    faces, counts = {key(str(face)): face for face in weights}, Counter[Outcome]()
    if set(weights) == {-1, 0, 1}:
        faces |= {"+": 1, "-": -1}  # Fate dice
    for column, text, count in entries:
        value, written = key(text), text.strip()
        exact = [face for face in (written, value) if face in weights]
        if weights and not exact and value not in faces and (count or isinstance(value, str)):
            raise column.error(text, f"is not a face of the die; correct it, or {_NAME_THE_DIE}")
        label = isinstance(value, str) and re.search(r"[^\d\s.,;:]", text) and not MISSING.fullmatch(text)
        if not weights and not (isinstance(value, int) if column.numeric else label):
            raise column.error(text, f"is unlike the others; put '# ' before a remark; {_NAME_THE_DIE}; or {OFFER}")
        counts[exact[0] if exact else faces.setdefault(value, written if label else value)] += count
    return Record(dict(counts), Die(weights or _suggested(entries, counts, kind)), notes)


def _suggested(entries: Entries, counts: Counter[Outcome], kind: Kind) -> list[Outcome]:
    """The faces of the fair die that was evidently thrown."""
    if not (numbers := [face for face in counts if isinstance(face, int)]):
        for column, text, _ in (entry for entry in entries if kind == "throws" and counts[entry[1].strip()] == 1):
            raise column.error(text, f"appears only once, so may be no face; give each face its count, or {OFFER}")
        return list(counts)
    low, high = min(1, *numbers), max(numbers)
    if (min(numbers), high) == (2, 12):
        raise SymdiceError(f"the faces run from 2 to 12, as on 2d6 or a d12; {_NAME_THE_DIE}")
    usual = high in USUAL_SIZES if low == 1 else (low, high) in ((0, 1), (0, 9), (0, 99))
    if usual or (kind == "counts" and len(numbers) == high - low + 1):
        return list(range(low, high + 1))
    column, text, _ = next(entry for entry in entries if number(entry[1]) == (high if low == 1 else low))
    raise column.error(text, f"is the {'highest' if low == 1 else 'lowest'} face of no usual die; {_NAME_THE_DIE}")

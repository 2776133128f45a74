"""A user's script, which `mypy` checks and nothing runs.

Each `type: ignore` marks an error that it must find, since a mark that silences nothing is itself an error.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import assert_type

import numpy
from sympy.abc import k, n, p

import symdice
from symdice import (
    Chain,
    Deck,
    Die,
    P,
    Plan,
    Pool,
    Recurrence,
    Roll,
    Tournament,
    Verdict,
    best_play,
    d,
    joint,
    limits,
    nontransitive,
    plot,
    recurrence,
    table,
    verify,
    wait,
    ways,
)
from symdice.typing import Count


def dice(faces: Count) -> None:
    assert_type(d(6) >= 3, Die)
    assert_type(3 @ d(faces) + 2, Die)
    assert_type(1 - d(numpy.int64(6)) * Fraction(1, 2) / d(n), Die)
    assert_type(Die({"hit": p, "miss": 1 - p}).subs(p=0.3), Die)
    assert_type(d(20).map(lambda roll: d(8) + 4 if roll >= 11 else 0), Die)
    assert_type(d(6).explode(on=[5, 6]).reroll(lambda face: face < 2).given(low=3).clip(high=20), Die)
    assert_type(joint(d(6), d(6), 3).map(max), Die)
    assert_type(symdice.__version__, str)


def answers() -> None:
    mean, chance = d(6).mean(), P(2 @ d(6) >= 7)
    print(f"{mean} {float(chance):.1%}", 2 * mean + 1, 1 - chance, mean / 0.5, chance**2, round(mean, 2), chance < 0.5)
    print(sum(total * each for total, each in d(6).probabilities().items()), d(6).median() + 1)
    print(range(ways(3, 6, 8)), "#" * d(6).counts()[3], d(6).expect(1 / k, k))


def mistakes_with_dice() -> None:
    d("six")  # type: ignore[arg-type]
    d(2.5)  # type: ignore[arg-type]
    print(symdice.nonsense)  # type: ignore[attr-defined]
    print(symdice.d20)  # type: ignore[attr-defined]
    d(6).maen()  # type: ignore[attr-defined]
    d(6).variance()  # type: ignore[attr-defined]
    d(6).mean().upper()  # type: ignore[union-attr]
    print(d(6) + [1, 2])  # type: ignore[arg-type]  # noqa: RUF005
    print("3" @ d(6))  # type: ignore[operator]
    d(6).pmf([1, 2])  # type: ignore[arg-type]
    d(6).ppf("half")  # type: ignore[arg-type]
    d(6).clip(high="four")  # type: ignore[arg-type]
    d(6).map(3)  # type: ignore[arg-type]
    P(d(6) == d(6))  # type: ignore[arg-type]
    joint([d(6), d(8)])  # type: ignore[arg-type]
    ways(3, "6", 8)  # type: ignore[arg-type]


def tables_and_pictures() -> None:
    with limits(seconds=5):
        assert_type(table({"axe": d(12), "sword": 2 @ d(6)}, style="markdown"), str)
    table(lambda armour: (d(8) - armour).clip(low=0), over={"armour": range(5)})
    assert_type(plot([d(6), d(8)], kind="at least").get_ylabel(), str)
    plot(Tournament("Efron"))
    assert_type(nontransitive.find_cycles(6, range(1, 7)), Iterator[tuple[Die, ...]])
    table("3d6")  # type: ignore[arg-type]
    table(d(6), style="word")  # type: ignore[arg-type]
    plot(d(6), kind="at last")  # type: ignore[arg-type]
    limits(seconds="5")  # type: ignore[arg-type]
    Tournament("Efron", ties="ignore")  # type: ignore[arg-type]


def has_a_pair(roll: Roll) -> bool:
    return roll.largest_set() >= 2


def pools() -> None:
    pool = Pool(d(6), 4)
    assert_type(pool.highest(3), Die)
    assert_type(pool.ask(lambda roll: roll.highest() - roll.lowest()), Die)
    assert_type(pool.ask(has_a_pair), Die)
    assert_type(Deck({"ace": 4, "other": 48}).deal(5).count("ace"), Die)
    pool.ask(lambda roll: roll.higest())  # type: ignore[attr-defined]
    Deck(range(9)).deal(2, 2).ask(lambda first, second: second.higest())  # type: ignore[attr-defined]
    pool.highest("3")  # type: ignore[arg-type]
    pool.mean()  # type: ignore[attr-defined]
    Pool(d(6), "four")  # type: ignore[arg-type]


def chains() -> None:
    ruin = Chain(3, lambda stake: None if stake in (0, 8) else stake + Die([-1, 1]))
    assert_type(ruin.after(n), Die)
    print(ruin.duration().mean() + wait(d(6), [6, 6]).mean())
    assert_type(best_play(0, lambda total: {} if total else {"roll": d(6)}), Plan)
    Chain(3, "step")  # type: ignore[arg-type]
    ruin.after("ten")  # type: ignore[arg-type]
    ruin.finale()  # type: ignore[attr-defined]


def formulas() -> None:
    verdict = verify(d(n).mean(), (n + 1) / 2)
    assert_type(verdict, Verdict)
    assert_type(recurrence(ways(n, 6, 3 * n), n), Recurrence)
    print(verdict.status == "proved")
    print(verdict.is_true)  # type: ignore[attr-defined]

"""Nontransitive dice, and Sicherman's."""

from functools import cache

from symdice import Chain, Die, P, Tournament, d, limits, nontransitive, sicherman
from tests.textbook.claims import Subject, common, listed

SUBJECT = Subject()
SETS = {
    "set I": [[1, 1, 4, 4, 4, 4], [3, 3, 3, 3, 3, 3], [2, 2, 2, 2, 5, 5]],
    "set II": [[1, 4, 4, 4, 4, 4], [2, 2, 2, 5, 5, 5], [3, 3, 3, 3, 3, 6]],
    "swapped": [[2, 2, 3, 3, 9, 9], [1, 1, 7, 7, 8, 8], [4, 4, 5, 5, 6, 6]],
}
REBUILT = "The faces are inferred from the printed chances."


def dice_of(name):
    return nontransitive.named_dice(SETS.get(name, name))


def faces_of(*names):
    sets = (", ".join(f"{k} = {' '.join(map(str, die.faces()))}" for k, die in dice_of(n).items()) for n in names)
    return " ".join(f"{name[0].upper()}{name[1:]}: {faces}." for name, faces in zip(names, sets))


@cache
def contest(name, rolls=1, ties="count"):
    return Tournament(dice_of(name), rolls=rolls, ties=ties)


def wins(name, pair, rolls=1):
    return contest(name, rolls).odds(*pair.upper()).win


def wins_replaying(name, pair, rolls):
    return contest(name, rolls, "replay").odds(*pair.upper()).win


def round_the_circle(name, rolls=1):
    letters = list(dice_of(name))
    return [contest(name, rolls).odds(a, b) for a, b in zip(letters, letters[1:] + letters[:1])]


def each_wins(name):
    return common(odds.win for odds in round_the_circle(name))


def second_gain(name, rolls=1, ties="count"):
    """The first player takes any die at random, and the second the best reply."""

    def gain(first):
        replies = (contest(name, rolls, ties).odds(other, first) for other in dice_of(name) if other != first)
        return max(win - loss for win, _, loss in replies)

    return Die(list(dice_of(name))).map(gain).mean()


def has_cycle(name, rolls=1):
    return "yes" if contest(name, rolls, "replay").cycles() else "no"


def abridged(numbers):
    """The list, with a long evenly spaced end cut short."""
    start = max(len(numbers) - 2, 0)
    while start and numbers[start] - numbers[start - 1] == numbers[-1] - numbers[-2]:
        start -= 1
    return listed([*numbers[: start + 2], "…", numbers[-1]] if len(numbers) - start > 4 else numbers)


def cycles_by_rolls(name, first, last):
    found = {rolls: contest(name, rolls, "replay").cycles() for rolls in range(first, last + 1)}
    ways = {"forward": [("A", "B", "C")], "reversed": [("A", "C", "B")]}
    rolls = {way: [k for k in found if found[k] == cycle] for way, cycle in ways.items()}
    return "; ".join(f"{way} at {abridged(ks)}" for way, ks in rolls.items() if ks) or "none"


@cache
def small_cycles():
    return sum(1 for _ in nontransitive.find_cycles(6, range(1, 7)))


def best_six_sided_cycle():
    """Deal the labels in rising order: each beats the faces that the next die already has. Ties would not help."""

    def deal(state):
        sizes, won = state
        return Die(
            [
                (
                    tuple(size + (i == die) for i, size in enumerate(sizes)),
                    tuple(w + (i == die) * sizes[(die + 1) % 3] for i, w in enumerate(won)),
                )
                for die in range(3)
                if sizes[die] < 6
            ]
        )

    with limits(seconds=600):
        dealt = Chain(((0, 0, 0), (0, 0, 0)), deal).after(18)
    return (dealt.starmap(lambda _, won: min(won)) / 36).support()[1]


s = SUBJECT.section(
    "Two small nontransitive sets",
    f"{faces_of('set I', 'set II')} {REBUILT} With k throws, totals are compared. The second chooser's gain is at even "
    "stakes, against a die picked at random. A cycle is forward if A wins more often than it loses "
    "against B, B against C, and C against A.",
)
for key, name, pairs in [("set1", "set I", ["ca ab bc", "cb ba ac"]), ("set2", "set II", ["ac cb ba", "ca ab bc"])]:
    for k in (1, 2):
        for pair in pairs[k - 1].split():
            label = f"{name}: {' over '.join(pair.upper())}, k = {k}"
            s.ask(f"nontransitive-{key}-{pair}-{k}", label, wins, name, pair, k, note=REBUILT)
        s.ask(
            f"nontransitive-{key}-value-{k}",
            f"{name}: second chooser's gain, k = {k}",
            second_gain,
            name,
            k,
            note=REBUILT,
        )
s.ask(
    "many-throws-set1",
    "set I: cycles, k from 3 to 60",
    cycles_by_rolls,
    *("set I", 3, 60),
    note="False for these faces, but they are inferred and the book's may differ.",
)
s.ask("many-throws-set2", "set II: cycles, k from 3 to 60", cycles_by_rolls, "set II", 3, 60)
s.ask(
    "nontransitive-count",
    "cycles of three dice with labels 1 to 6",
    small_cycles,
    note="Each die wins more than half of its contests with the next. The book may have a further condition in mind.",
)

s = SUBJECT.section("Magic-square dice", faces_of("magic square", "magic columns", "swapped"))
s.ask("magic-sum", "sum of a line", lambda: common(3 * die.mean() for die in dice_of("magic square").values()))
for key, name in [("rows", "magic square"), ("columns", "magic columns")]:
    s.ask(f"magic-{key}", f"{key}: each over the next", each_wins, name)
    s.ask(f"magic-{key}-value", f"{key}: second chooser's gain", second_gain, name)
    s.ask(f"many-throws-magic-{key}", f"{key}: cycles, k from 3 to 60", cycles_by_rolls, name, 3, 60)
s.ask("magic-swapped", "swapped: a cycle", has_cycle, "swapped")
s.ask("magic-rows-twice", "rows: a cycle at k = 2", has_cycle, "magic square", 2)
for n, pair in enumerate(["CB", "AC", "BA"], 1):
    label = f"columns: {' over '.join(pair)}, k = 2, ties replayed"
    s.ask(f"magic-columns-twice-{n}", label, wins_replaying, "magic columns", pair, 2)
s.ask(
    "magic-columns-twice-tie",
    "columns: a random pair ties, k = 2",
    lambda: Die([odds.tie for odds in round_the_circle("magic columns", 2)]).mean(),
)
s.ask(
    "magic-columns-twice-value",
    "columns: second chooser's gain, k = 2, ties replayed",
    second_gain,
    "magic columns",
    2,
    "replay",
)

s = SUBJECT.section("Savage's and Schwenk's dice", f"{faces_of('Savage', 'Schwenk')} {REBUILT}")
for pair in ["ab", "bc", "ca"]:
    s.ask(f"savage-{pair}", f"Savage: {' over '.join(pair.upper())}", wins, "Savage", pair)
s.ask("schwenk-one-throw", "Schwenk: each over the next", each_wins, "Schwenk")
for pair in ["cb", "ba", "ac"]:
    s.ask(f"schwenk-{pair}-2", f"Schwenk: {' over '.join(pair.upper())}, k = 2", wins, "Schwenk", pair, 2)
for pair in ["bc", "ca", "ab"]:
    label = f"Schwenk: {' over '.join(pair.upper())}, k = 3, ties replayed"
    s.ask(f"schwenk-{pair}-3", label, wins_replaying, "Schwenk", pair, 3)

DEVENTER = "van Deventer"


def beaten():
    return {a: "".join(b for b in "ABCDEFG" if a != b and contest(DEVENTER).beats(a, b)) for a in "ABCDEFG"}


s = SUBJECT.section("Longer cycles", faces_of("Efron 1", "Efron 2", "Efron 3", "Quimby", DEVENTER))
for n in (1, 2, 3):
    s.ask(f"efron-{n}", f"Efron {n}: each over the next", each_wins, f"Efron {n}")
    s.ask(f"efron-{n}-value", f"Efron {n}: second chooser's gain", second_gain, f"Efron {n}")
s.ask("efron-3-tie", "Efron 3: each ties the next", lambda: common(odds.tie for odds in round_the_circle("Efron 3")))
s.ask("quimby", "Quimby: each over the next", each_wins, "Quimby")
for key, length in [("3", "3"), ("4", "4"), ("any", "any number of")]:
    s.leave(f"cycle-bound-{key}", f"best cycle of {length} variables", "A cited theorem about all distributions.")
s.ask("cycle-bound-six-sided", "best cycle of three six-sided dice", best_six_sided_cycle, slow=True)
s.ask("table-6-6", "van Deventer: dice beaten", beaten)
s.ask(
    "deventer-probability",
    "van Deventer: the better of any two wins",
    lambda: common(wins(DEVENTER, a + b) for a, others in beaten().items() for b in others),
)


def unusual_pair():
    [pair] = [pair for pair in sicherman(6) if d(6) not in pair]
    return pair


s = SUBJECT.section("Sicherman's dice", "Two dice with positive labels and the usual totals.")
s.ask("sicherman-count", "pairs, with the usual one", lambda: len(sicherman(6)))
s.ask("sicherman-faces", "the other", lambda: " with ".join(" ".join(map(str, x.faces())) for x in unusual_pair()))
s.ask("sicherman-doubles", "its doubles", lambda: P(Die.eq(*unusual_pair())))
s.ask(
    "uniform-one-to-twelve",
    "each total of a d6 and 0 0 0 6 6 6",
    lambda: common(map((d(6) + Die([0, 6])).pmf, range(1, 13))),
)

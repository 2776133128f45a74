"""The slow twin of `exact`: the plain function is run once for every whole game, and nothing merges."""

import linecache
from collections import Counter
from fractions import Fraction

from symdice import Die, Pool
from symdice.engine import running


class _Unscripted(BaseException):
    """Its argument lists the chance of each way to go on, or None for each option of a decision."""


class TooManyGames(Exception):
    pass


class _Script:
    def __init__(self, indices):
        self.indices, self.rejected = iter(indices), False

    def choose(self, chances):
        if (index := next(self.indices, None)) is None:
            raise _Unscripted(chances)
        return index

    def roll(self, source):
        if not isinstance(source, Die):
            source = source.map(tuple) if isinstance(source, Pool) else source.map(lambda *hands: hands)
        chances = source.probabilities()
        return list(chances)[self.choose(list(chances.values()))]

    def pick(self, weights):
        return self.choose([Fraction(weight, sum(weights)) for weight in weights])

    def decide(self, options):
        options = list(options)
        return options[self.choose([None] * len(options))]

    def reject(self):
        self.rejected = True


def _weights(function, indices, runs):
    if next(runs, None) is None:
        raise TooManyGames
    token = running.set(script := _Script(indices))
    try:
        result = function()
        return Counter() if script.rejected else Counter({result: Fraction(1)})
    except _Unscripted as fork:
        [chances] = fork.args
    finally:
        running.reset(token)
    branches = {i: _weights(function, [*indices, i], runs) for i, chance in enumerate(chances) if chance != 0}
    if None in chances:
        return max(branches.values(), key=lambda weights: sum(x * w for x, w in weights.items()))
    weights = Counter()
    for i, branch in branches.items():
        weights.update({result: weight * chances[i] for result, weight in branch.items()})
    return weights


def probabilities(function):
    weights = _weights(function, [], iter(range(600)))
    return {result: weight / sum(weights.values()) for result, weight in weights.items()}


def defined(text, names):
    """Run the text, which gets a file of its own as a notebook's cell does, and return its names."""
    file = f"<game {hash(text)}>"
    linecache.cache[file] = len(text), None, text.splitlines(True), file
    exec(compile(text, file, "exec"), names := {"__name__": "games", **names})
    return names

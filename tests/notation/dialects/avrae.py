"""The d20 package itself, with its random source replaced."""

from fractions import Fraction
from types import SimpleNamespace

import d20

from .rolls import Rejected

DIALECT = "avrae"
EXACT_OPERATIONS = d20.BinOp.BINARY_OPS | {"/": lambda left, right: Fraction(left) / right}


class ExactRoller(d20.Roller):
    """d20 truncates a float, so `0.1*3/0.3` or `1/49*49` hang on rounding. Fractions give what is meant."""

    def _eval_literal(self, node):
        return d20.Literal(Fraction(str(node.value)))


def roller(text):
    engine = ExactRoller()
    try:
        tree = engine.parse(text, allow_comments=True)
    except d20.RollError as error:
        raise Rejected(error) from error

    def roll(throw):
        source = SimpleNamespace(randrange=lambda *limits: throw(range(*limits)))
        # Swapped by hand: mock.patch costs more than the roll.
        before = d20.expression.random, d20.BinOp.BINARY_OPS
        d20.expression.random, d20.BinOp.BINARY_OPS = source, EXACT_OPERATIONS
        try:
            return engine.roll(tree).total
        except d20.RollError as error:
            raise Rejected(error) from error
        finally:
            d20.expression.random, d20.BinOp.BINARY_OPS = before

    return roll

"""AnyDice programs, run exactly. A program is only data: it is parsed to a tree, and reaches no Python name or file."""

import warnings

from symdice.anydice.compiler import Compiler, Output
from symdice.anydice.program_grammar import line_and_column, tree
from symdice.arguments import brief
from symdice.budget import backstop
from symdice.die import Die
from symdice.errors import SymdiceError, TooLarge
from symdice.parsing import Node, stack_guard

__all__ = ["DepthWarning", "expression", "run"]


class DepthWarning(UserWarning):
    """A call went beyond "maximum function depth", and so gave the empty die, as it does in AnyDice."""


def _outputs(text: str, *, is_program: bool) -> list[Output]:
    """Run a program, or one expression as an output. An error names the line and column at which it arose."""
    if not isinstance(text, str):
        raise TypeError(f"a program is text, not {brief(text)}; for a file, pass Path(name).read_text()")
    compiler = Compiler()
    machine = compiler.machine
    with stack_guard("this program is nested too deeply; put its inner parts in variables"):
        try:
            with backstop():
                root = tree(text, is_program=is_program)
                code = compiler.compiled(root if is_program else Node("output", 0, [root, None]))
                code([None] * len(machine.slots))
        except SymdiceError as error:
            kind = TooLarge if isinstance(error, TooLarge) else SymdiceError
            raise kind(
                f"{line_and_column(text, machine.failed_at)}: " * (machine.failed_at >= 0) + str(error)
            ) from None
    if machine.truncated:
        message = (
            'the maximum function depth was exceeded, so results are truncated; set "maximum function depth" to more'
        )
        warnings.warn(message, DepthWarning, stacklevel=3)
    return compiler.outputs


def run(text: str) -> list[Output]:
    """The label and the die of each output. The die is None for AnyDice's empty die.

    >>> [(label, die.mean()) for label, die in run('loop N over {1..2} { output [highest 1 of Nd6] named "[N]" }')]
    [('1', Fraction(7, 2)), ('2', Fraction(161, 36))]
    """
    return _outputs(text, is_program=True)


def expression(text: str) -> Die:
    """The die of one expression, with or without the word `output`. It is `parse(text, dialect="anydice")`.

    >>> expression("[explode d2]")
    Die({1: 4, 3: 2, 5: 1, 6: 1})
    """
    outputs = _outputs(text, is_program=isinstance(text, str) and "output" in text)
    if len(outputs) != 1:
        raise SymdiceError(f"this program has {len(outputs)} outputs; use anydice.run, or the command `symdice run`")
    if (die := outputs[0][1]) is None:
        raise SymdiceError("this is AnyDice's empty die, which has no outcomes")
    return die

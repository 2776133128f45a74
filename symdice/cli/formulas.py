"""`symdice formula` and `symdice verify`."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from typing import Any

import symdice
from symdice import P
from symdice.cli.arguments import add_dialect
from symdice.errors import SymdiceError


def define_formula(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPR", help="dice notation; a letter in brackets is a number: (n)d(m)")
    parser.add_argument("--latex", action="store_true", help="write the formulas as LaTeX")
    add_dialect(parser)
    parser.set_defaults(run=_formula)


def _formula(options: Namespace) -> None:
    import sympy

    from symdice.notation import read
    from symdice.symbolic import expression

    reading = read(options.expression, options.dialect)
    die, letters = reading.die, set(re.findall(r"\b[a-z]\b", reading.words))
    s, x = (
        sympy.Symbol(next(name for name in names if name not in letters))
        for names in (["s", "t", "s_0"], ["x", "z", "x_0"])
    )

    def chance() -> Any:
        with suppress(SymdiceError):  # a few dice have polynomial pieces
            if reading.symbolic or die.var() < 300:
                return die.pmf(s, piecewise=True)
        return die.pmf(s)

    questions: dict[str, Any] = {
        "mean": die.mean,
        "variance": die.var,
        "generating function": lambda: die.pgf(x, closed=True),
        f"chance of {s}": chance,
    }
    print("% " * options.latex + f"{options.expression.strip()}: {reading.words}")
    for name, question in ({"chance": lambda: P(die)} if reading.event else questions).items():
        try:
            formula = question()
        except SymdiceError:
            print("% " * options.latex + f"{name}: no closed form")
        else:
            print(
                rf"\[ \text{{{name}}} = {sympy.latex(expression(formula))} \]"
                if options.latex
                else f"{name}: {formula}"
            )


def _range(text: str) -> tuple[str, range]:
    if not (match := re.fullmatch(r"\s*([a-z])\s*=\s*(-?[0-9]{1,30})\s*(?:\.\.\s*(-?[0-9]{1,30}))?\s*", text.lower())):
        raise ArgumentTypeError(f"{text!r} is not a range such as s=2..12")
    return match[1], range(int(match[2]), int(match[3] or match[2]) + 1)


def define_verify(parser: ArgumentParser) -> None:
    parser.add_argument("claim", metavar="CLAIM", help="a printed number, such as 49.29%%, or a formula, such as 7n/2")
    parser.add_argument("truth", metavar="TRUTH", help='an event, such as "2d6 = s", or a formula: "mean((n)d6)"')
    parser.add_argument("ranges", metavar="RANGE", nargs="*", type=_range, help="such as s=2..12")
    parser.epilog = "A letter is a positive integer unless a range says otherwise."
    add_dialect(parser)
    parser.set_defaults(run=_verify)


def _verify(options: Namespace) -> int:
    import sympy

    from symdice.notation import parse_formula
    from symdice.verification.printed import read_printed

    ranges = dict(options.ranges)

    def formula(text: str) -> Any:
        value = parse_formula(text, options.dialect)
        letters = {letter for letter in getattr(value, "free_symbols", ()) if letter.name not in ranges}
        return (
            value.xreplace({s: sympy.Symbol(s.name, integer=True, positive=True) for s in letters})
            if letters
            else value
        )

    try:
        read_printed(claim := options.claim)
    except SymdiceError:
        claim = formula(options.claim)
    verdict = symdice.verify(claim, formula(options.truth), **ranges)
    print(verdict)
    return 0 if verdict else 1

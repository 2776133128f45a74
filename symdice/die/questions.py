"""The questions that a die answers about itself, under scipy.stats's names."""

import math
from collections import Counter
from fractions import Fraction
from random import Random
from typing import Any, Literal

from symdice.budget import require, rough
from symdice.die.comparison import weigh
from symdice.die.law import Law, moments_from_cumulants, quotient, require_moment
from symdice.die.table import require_entries
from symdice.die.uniform import Uniform
from symdice.errors import SymdiceError
from symdice.series.scalars import Exact, brief, exact, fraction, is_rational, is_sympy, ratio, rational, whole


class Questions:
    __slots__ = ("_law",)
    _law: Law

    def _answer(self, value: Exact) -> Exact:
        if is_rational(value) and not self._law.symbolic:
            return fraction(value)
        from symdice.symbolic import tidy
        from symdice.symbolic.constants import simplest

        irrational = getattr(self._law, "constant", False) or (is_sympy(value) and not value.is_Rational)
        if irrational and is_rational(number := simplest(value)):
            return fraction(number)  # irrational weights may well have a rational mean
        return tidy(value)

    def _chance(self, relation: Literal["==", "<=", ">"], x: Any, digits: int | None, piecewise: bool) -> Exact:
        law = self._law
        if isinstance(x, Questions):
            raise TypeError("pmf, cdf and sf take an outcome; to compare two dice, write P(a.eq(b)) or P(a > b)")
        if law.numeric and isinstance(x, float) and math.isinf(x):
            law, x = Uniform(1), 2 if x > 0 else 0
        x = exact(x)
        counted: Literal["==", "<="] = "<=" if relation == ">" else relation
        if digits is not None:
            if is_sympy(x) and x.is_number and x.is_irrational and relation != "==" and law.whole():
                x = math.floor(x)
            if is_sympy(x) or (law.symbolic and not law.finite):
                raise SymdiceError("digits= needs numbers in place of symbols")
            if is_rational(x) or not law.numeric:
                return law.digits(relation, x, whole(digits, "digits", 1))
        if piecewise and law.numeric:
            from symdice.symbolic.expressions import complement

            chance = law.formula(counted, x, piecewise=True)
            return complement(chance) if relation == ">" else chance
        weight, total = weigh(law, counted, x)
        chance = quotient(total - weight if relation == ">" else weight, total)
        return self._answer(chance) if is_sympy(chance) and not chance.free_symbols else chance

    def pmf(self, outcome: Any, *, digits: int | None = None, piecewise: bool = False) -> Exact:
        """The chance of exactly this outcome; with `digits`, that many correct digits as an mpmath number.

        A symbolic outcome gives a formula, and with `piecewise` explicit polynomials. `cdf` and `sf` do likewise.

        >>> from symdice import d
        >>> (3 @ d(6)).pmf(8)
        Fraction(7, 72)
        >>> print((10**12 @ d(6)).pmf(35 * 10**11, digits=12))
        2.33596680...e-7
        """
        return self._chance("==", outcome, digits, piecewise)

    def cdf(self, outcome: Any, *, digits: int | None = None, piecewise: bool = False) -> Exact:
        """The chance of at most this outcome.

        >>> from symdice import d
        >>> (2 @ d(6)).cdf(4)
        Fraction(1, 6)
        """
        return self._chance("<=", outcome, digits, piecewise)

    def sf(self, outcome: Any, *, digits: int | None = None, piecewise: bool = False) -> Exact:
        """The chance of more than this outcome.

        >>> from symdice import d
        >>> (2 @ d(6)).sf(10)
        Fraction(1, 12)
        """
        return self._chance(">", outcome, digits, piecewise)

    def ppf(self, chance: Any) -> Any:
        """The least outcome whose `cdf` reaches this chance.

        >>> from symdice import d
        >>> (3 @ d(6)).ppf(0.95)
        15
        """
        q = rational(chance, "the chance")
        if not 0 <= q <= 1:
            raise SymdiceError(f"the chance must be between 0 and 1, not {brief(chance)}")
        return self._law.quantile(q)

    def median(self) -> Any:
        """`ppf(1/2)`: the lower of the two where the halves meet between outcomes.

        >>> from symdice import d
        >>> d(6).median()
        3
        """
        return self.ppf(Fraction(1, 2))

    def modes(self) -> tuple[Any, ...]:
        """The likeliest outcomes.

        >>> from symdice import d
        >>> (3 @ d(6)).modes()
        (10, 11)
        """
        return self._law.modes()

    def support(self) -> tuple[Any, Any]:
        """The least and the greatest outcome.

        >>> from symdice import d
        >>> (3 @ d(6) - 1).support()
        (2, 17)
        """
        return self._law.bounds()

    def mean(self) -> Exact:
        """The expected value.

        >>> from symdice import d
        >>> (10**9 @ d(6)).mean()
        Fraction(3500000000, 1)
        """
        return self.cumulant(1)

    def var(self) -> Exact:
        """The variance.

        >>> from symdice import d
        >>> d(6).var()
        Fraction(35, 12)
        """
        return self.cumulant(2)

    def std(self) -> Exact:
        """The standard deviation: a Fraction if it is rational, otherwise a sympy number.

        >>> from symdice import d
        >>> d(6).std(), d(7).std()
        (sqrt(105)/6, Fraction(2, 1))
        """
        variance = self.var()
        if is_rational(variance):
            root = ratio(math.isqrt(variance.numerator), math.isqrt(variance.denominator))
            if root * root == variance:
                return root
        from symdice.symbolic import square_root

        return square_root(variance)

    def _cumulants(self, order: int) -> list[Exact]:
        require_moment(self._law, order)
        return self._law.cumulants(order)

    def cumulant(self, order: int) -> Exact:
        """The first is the mean, the second the variance; they add when dice add.

        >>> from symdice import d
        >>> d(6).cumulant(4)
        Fraction(-259, 24)
        """
        return self._answer(self._cumulants(whole(order, "the order", 1))[-1])

    def moment(self, order: int, *, central: bool = False) -> Exact:
        """The mean of the outcome to this power or, if `central`, of its distance from the mean.

        >>> from symdice import d
        >>> d(6).moment(2), d(6).moment(3, central=True)
        (Fraction(91, 6), Fraction(0, 1))
        """
        cumulants = self._cumulants(whole(order, "the order"))
        if central and cumulants:
            cumulants = [0, *cumulants[1:]]
        return self._answer(moments_from_cumulants(cumulants)[-1])

    def entropy(self, base: Any = None) -> Exact:
        """The entropy in nats, or in bits with `base=2`.

        >>> from symdice import d
        >>> d(6).entropy(), d(8).entropy(base=2)
        (log(6), Fraction(3, 1))
        """
        from symdice.symbolic import entropy

        if base is not None and (rational(base, "the base") <= 0 or base == 1):
            raise SymdiceError(f"the base must be positive and not 1, not {brief(base)}")
        law = self._law
        repeats = {1: law.faces} if isinstance(law, Uniform) else Counter(law.table().weights.values())
        return entropy(repeats, exact(base))

    def counts(self) -> dict[Any, int]:
        """Each outcome with its number of ways, ascending and never reduced.

        >>> from symdice import d
        >>> (2 @ d(3)).counts()
        {2: 1, 3: 2, 4: 3, 5: 2, 6: 1}
        """
        return self._law.table().counts()

    def probabilities(self, low: Any = None, high: Any = None) -> dict[Any, Exact]:
        """Each outcome with its chance, ascending; only those from `low` to `high`, which an unbounded die needs.

        >>> from symdice import Die, d
        >>> Die([1, 1, 2]).probabilities(), d(2).explode().probabilities(high=4)
        ({1: Fraction(2, 3), 2: Fraction(1, 3)}, {1: Fraction(1, 2), 3: Fraction(1, 4)})
        """
        return self._law.window(exact(low), exact(high))

    def faces(self) -> tuple[Any, ...]:
        """Each outcome as many times as its count.

        >>> from symdice import Die
        >>> Die([4, 0, 4]).faces()
        (0, 4, 4)
        """
        counts = {outcome: exact(count) for outcome, count in self.counts().items()}
        if not all(isinstance(count, int) for count in counts.values()):
            raise SymdiceError("a die with symbolic weights has no list of faces; put in numbers first, with .subs")
        require_entries("this list of faces", rough(sum(counts.values())) / 10, "counts() has the same in less room")
        return tuple(outcome for outcome, count in counts.items() for _ in range(count))

    def gf(self, x: Any = None, *, closed: bool = False) -> Exact:
        """The generating function of the counts, in a symbol or at a number; `closed` sums each geometric series.

        >>> from symdice import d
        >>> (2 @ d(3)).gf(), d(6).gf(closed=True), d(6).gf(2)
        ((x**3 + x**2 + x)**2, x*(1 - x**6)/(1 - x), Fraction(126, 1))
        """
        return self._generating_function(x, counts=True, closed=closed)

    def pgf(self, x: Any = None, *, closed: bool = False) -> Exact:
        """The generating function of the probabilities.

        >>> from symdice import d
        >>> d(2).pgf()
        x**2/2 + x/2
        """
        return self._generating_function(x, counts=False, closed=closed)

    def _generating_function(self, x: Any, *, counts: bool, closed: bool) -> Exact:
        x = exact(x)
        if not is_rational(x):
            from symdice.symbolic import variable

            x = variable(x)
        try:
            value = self._law.generating_function(x, counts=counts, closed=closed)
        except ZeroDivisionError:
            raise SymdiceError(f"the generating function has a pole at {brief(x)}") from None
        return fraction(value) if is_rational(x) and is_rational(exact(value)) else value

    def sample(self, size: int | None = None, *, seed: int | str | Random | None = None) -> Any:
        """One roll, or a list of `size` rolls, with exactly the die's weights. The same seed gives the same rolls.

        >>> from symdice import d
        >>> (3 @ d(6)).sample(4, seed=1) == (3 @ d(6)).sample(4, seed=1)
        True
        """
        rng = seed if isinstance(seed, Random) else Random(exact(seed))
        rolls = 1 if size is None else whole(size, "the size")
        if self._law.symbolic:
            raise SymdiceError("a sample needs rational weights; put in numbers first, with .subs")
        require("this sample", rough(rolls) * self._law.roll_seconds(), rough(rolls) * 40)
        return self._law.roll(rng) if size is None else [self._law.roll(rng) for _ in range(rolls)]

"""The exceptions of symdice. A wrong type of argument raises the built-in `TypeError`."""


class SymdiceError(ValueError):
    """Bad input, or a question that has no exact answer."""


class TooLarge(SymdiceError):
    """Work beyond the limits, refused before it starts. `symdice.limits` raises the limits."""


class NoClosedForm(SymdiceError):
    """A question that has an answer for each value of the letters, but no formula in them that symdice knows.

    >>> from sympy.abc import n
    >>> from symdice import d
    >>> (n @ d(6)).counts()
    Traceback (most recent call last):
    symdice.errors.NoClosedForm: symdice knows no closed form for the list of outcomes of n @ d(6); put in numbers ...
    """

    def __init__(self, what: str, advice: str = "put in numbers first, with .subs") -> None:
        super().__init__(what, advice)

    def __str__(self) -> str:
        return f"symdice knows no closed form for {self.args[0].rstrip(',')}; {self.args[1]}"


class Infinite(SymdiceError):
    """A moment of `law` is infinite. That is an answer if the law is the die itself, and an error inside another."""

    def __init__(self, law: object, message: str) -> None:
        super().__init__(law, message)

    def __str__(self) -> str:
        return str(self.args[1])

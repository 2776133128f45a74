"""The exceptions of symdice. A wrong type of argument raises the built-in `TypeError`."""


class SymdiceError(ValueError):
    """Bad input, or a question that has no exact answer."""


class TooLarge(SymdiceError):
    """Work beyond the limits, refused before it starts. `symdice.limits` raises the limits."""

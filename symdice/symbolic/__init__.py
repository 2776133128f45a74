"""Reading sympy's expressions into the field of weights, and writing answers as formulas.

The names of `names` load on first use, so numeric work never imports sympy. Nothing here calls `simplify`, whose time
has no bound, or hands text to sympy, which would evaluate it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symdice.symbolic.exports import *  # noqa: F403
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        globals()[name] = getattr(import_module("symdice.symbolic.exports"), name)
        return globals()[name]

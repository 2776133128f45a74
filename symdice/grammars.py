"""The copy of pyparsing that the grammars are built with.

pyparsing keeps its settings in its classes: the whitespace, the class of a literal, memoisation and the diagnostics.
Some are read as a grammar is built and others as it runs, and each parse empties a cache that all grammars share. A
module that is loaded under a second name has classes of its own, so no other program's settings reach it, and it
changes none of theirs.
"""

import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["pp"]


def _private_copy(package: str) -> ModuleType:
    installed = find_spec(package)
    spec = installed and spec_from_file_location(f"_symdice_{package}", installed.origin)
    if not (spec and spec.loader):
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    import pyparsing as pp
else:
    pp = _private_copy("pyparsing")

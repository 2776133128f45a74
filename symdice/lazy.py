"""Modules that load on first use, so that numeric work never imports sympy."""

from importlib import import_module
from types import ModuleType


def on_first_use(name: str) -> ModuleType:
    """A proxy for the module of this name. importlib's `LazyLoader` is not safe among threads on Python 3.11."""
    proxy = ModuleType(name)

    def load(attribute: str) -> object:
        if attribute.startswith("_"):  # doctest and inspect ask every module for such names
            raise AttributeError(attribute)
        value = vars(proxy)[attribute] = getattr(import_module(name), attribute)
        return value

    vars(proxy)["__getattr__"] = load
    return proxy

"""Living beside a user's own `reward.py` or `eval.py`, which have the names of our packages.

Python finds `reward.life` in `sys.modules` without looking at `reward` itself. So where a user's
module has one of our names, we import what lies directly in our package first, and then leave the
name to the user's. For this to work, our code never imports from a top-level package itself
(`from reward import life`), which ruff checks.
"""

import importlib
import pkgutil
import sys
from collections.abc import Iterable
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType

PACKAGES = ("configs", "eval", "reward", "runtime", "sim", "training")
_HOME = Path(__file__).resolve().parents[1]


def import_shadowed_packages() -> None:
    shadowed = [name for name in PACKAGES if _is_shadowed(name)]
    for name in shadowed:
        _refuse_clashes(name)
    the_users = {name: sys.modules.pop(name) for name in shadowed if name in sys.modules}
    try:
        for name in shadowed:
            spec = PathFinder.find_spec(name, [str(_HOME)])
            assert spec, "our packages lie side by side"
            sys.modules[name] = module_from_spec(spec)
        for name in shadowed:
            for module in sorted(_modules_in(sys.modules[name].__path__)):
                _detach(importlib.import_module(f"{name}.{module}"))
    finally:
        for name in shadowed:
            sys.modules.pop(name, None)
        sys.modules.update(the_users)


def _detach(package: ModuleType) -> None:
    """Lets a subpackage's modules be imported later, without a look at the top-level name.

    An import statement would import that name, and so run the user's script, wherever it has to
    load a parent package or the `c` of `from a.b import c`. `importlib` doesn't.
    """
    if not hasattr(package, "__path__"):
        return
    modules = {module.name: module for module in pkgutil.iter_modules(package.__path__)}

    def load(name: str) -> ModuleType:
        if name not in modules:
            raise AttributeError(f"module '{package.__name__}' has no attribute '{name}'")
        return importlib.import_module(f"{package.__name__}.{name}")

    vars(package)["__getattr__"] = load
    for name, module in modules.items():
        if module.ispkg:
            _detach(load(name))


def _is_shadowed(name: str) -> bool:
    spec = find_spec(name)
    return not (spec and spec.origin and Path(spec.origin).resolve().parent == _HOME / name)


def _refuse_clashes(name: str) -> None:
    """Refuses a user's package with a module that ours has too, since only one can be imported."""
    spec = find_spec(name)
    folders = list(spec.submodule_search_locations or ()) if spec else []
    for module in sorted(_modules_in(folders) & _modules_in([str(_HOME / name)])):
        raise ImportError(
            f"{folders[0]} has a module '{module}', and so has lifereward's own package '{name}'. "
            "Rename your module or your package, or run from another folder."
        )


def _modules_in(folders: Iterable[str]) -> set[str]:
    return {module.name for module in pkgutil.iter_modules(folders)}

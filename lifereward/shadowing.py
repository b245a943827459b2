"""Living beside a user's own `reward.py` or `eval.py`, which have the names of our packages.

Python finds a module such as `reward.life` in `sys.modules` without looking at `reward` itself. So
where a user's module has one of our names, we import all the modules of our package first, and
then leave the name to the user's. For this to work, our code never imports from a top-level
package itself (`from reward import life`), which ruff checks.
"""

import importlib
import pkgutil
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path

PACKAGES = ("configs", "eval", "reward", "runtime", "sim", "training")
_HOME = Path(__file__).resolve().parents[1]


def import_shadowed_packages() -> None:
    shadowed = [package for package in PACKAGES if _is_shadowed(package)]
    for package in shadowed:
        _refuse_clashes(package)
    already_imported = {name: sys.modules.pop(name) for name in shadowed if name in sys.modules}
    try:
        for package in shadowed:
            spec = PathFinder.find_spec(package, [str(_HOME)])
            assert spec, "our packages lie side by side"
            sys.modules[package] = module_from_spec(spec)
        for package in shadowed:
            for module in _modules_in([str(_HOME / package)]):
                importlib.import_module(f"{package}.{module}")
    finally:
        for package in shadowed:
            sys.modules.pop(package, None)
        sys.modules.update(already_imported)


def _is_shadowed(package: str) -> bool:
    spec = find_spec(package)
    return not (spec and spec.origin and Path(spec.origin).resolve().parent == _HOME / package)


def _refuse_clashes(package: str) -> None:
    """Refuses a user's package with a module that ours has too, since only one can be imported."""
    spec = find_spec(package)
    theirs = list(spec.submodule_search_locations or ()) if spec else []
    for module in sorted(_modules_in(theirs) & _modules_in([str(_HOME / package)])):
        raise ImportError(
            f"{theirs[0]} has a module '{module}', and so has lifereward's own package "
            f"'{package}'. Rename one of the two in your folder, or run from another."
        )


def _modules_in(folders: list[str]) -> set[str]:
    return {module.name for module in pkgutil.iter_modules(folders)}

"""Finds the user's own modules that a plug-in imports, and makes Python run them as they were read.

They are found in the source, without importing, so it doesn't matter when an import happens.
"""

import importlib
import os
import pkgutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name, spec_from_file_location
from itertools import accumulate
from pathlib import Path
from types import CodeType, ModuleType

from runtime.config.syntax import imported_names

OUR_PACKAGES = ("configs", "eval", "lifereward", "reward", "runtime", "sim", "training")
_OUR_FOLDERS = [Path(__file__).resolve().parents[2] / name for name in OUR_PACKAGES]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


@dataclass(frozen=True)
class OwnModule:
    """A module of the user's, as it was read."""

    file: str  # empty for a package without an __init__.py
    source: bytes = field(repr=False)
    folders: tuple[str, ...]  # where a package's modules lie


def find_own_modules(
    names: Iterable[str], package: str = "", beside: Path | None = None
) -> dict[str, OwnModule]:
    """Returns the user's own among these modules and all that they import, by name.

    `package` counts as the user's even if it is installed. Modules are also sought in `beside`.
    """
    importlib.invalidate_caches()
    found: dict[str, OwnModule] = {}
    seen = {"__main__"}
    pending = list(names)
    while pending:
        for name in accumulate(pending.pop().split("."), "{}.{}".format):
            if name in seen:
                continue
            seen.add(name)
            parent, _, last = name.rpartition(".")
            if not last:  # a relative import, outside any package
                break
            if not parent:
                spec = _find_top_level(name, name == package, beside)
            elif parent not in found:
                break
            elif last == "*":
                members = pkgutil.iter_modules(found[parent].folders, prefix=f"{parent}.")
                pending += [member.name for member in members]
                break
            else:
                spec = PathFinder.find_spec(last, found[parent].folders)
            if spec:
                found[name] = _read(spec)
                pending += _imports_of(name, found[name])
    return found


def _find_top_level(name: str, even_if_installed: bool, beside: Path | None) -> ModuleSpec | None:
    """Returns the spec of a top-level module, if it is the user's own."""
    specs = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not _FINDER)
    spec = next(filter(None, specs), None)
    if spec:
        places = _places(spec)
        if not places or any(map(_is_ours, places)):
            return None
        if not even_if_installed and all(map(_is_installed, places)):
            return None  # so a file beside a plug-in never shadows a library
    neighbour = PathFinder.find_spec(name, [str(beside)]) if beside else None
    if neighbour and (neighbour.origin or not spec):
        return neighbour
    if spec:
        return spec
    # The folder that it was imported from may have left sys.path since.
    earlier: ModuleSpec | None = getattr(sys.modules.get(name), "__spec__", None)
    if earlier:
        places = [place for place in _places(earlier) if place.exists()]
        if places and not any(_is_ours(place) or _is_installed(place) for place in places):
            return earlier
    return None


def _places(spec: ModuleSpec) -> list[Path]:
    """Returns a package's folders, or a module's file. A built-in module has neither."""
    file = [spec.origin] if spec.origin and spec.has_location else []
    return [Path(place).resolve() for place in spec.submodule_search_locations or file]


def _is_ours(place: Path) -> bool:
    return any(map(place.is_relative_to, _OUR_FOLDERS))


def _is_installed(place: Path) -> bool:
    return (
        place.is_relative_to(_STANDARD_LIBRARY)
        or not {"site-packages", "dist-packages"}.isdisjoint(place.parts)
        or any(place.parent.glob("*.dist-info"))  # as `pip install --target` leaves it
    )


def _read(spec: ModuleSpec) -> OwnModule:
    file, source = spec.origin or "", b""
    if file and (get_data := getattr(spec.loader, "get_data", None)):
        source = get_data(file)
    return OwnModule(file, source, tuple(spec.submodule_search_locations or ()))


def _imports_of(name: str, module: OwnModule) -> Iterator[str]:
    package = name if module.folders else name.rpartition(".")[0]
    for imported in imported_names(module.source):
        with suppress(ImportError):  # a relative import that leads out of the package
            yield resolve_name(imported, package)


def pin(modules: Mapping[str, OwnModule]) -> None:
    """Makes imports of these modules run the source that was read, whatever was imported before.

    Modules that are up to date stay imported, since the user's program may hold state in them.
    """
    _forget([name for name, pinned in _FINDER.modules.items() if _is_deleted(pinned[name])])
    if not all(_is_up_to_date(name, modules) for name in modules if name in sys.modules):
        _forget(modules)
    _FINDER.modules.update(dict.fromkeys(modules, modules))
    if modules and _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def _is_deleted(module: OwnModule) -> bool:
    return not any(map(os.path.exists, [module.file] if module.file else module.folders))


def _is_up_to_date(name: str, modules: Mapping[str, OwnModule]) -> bool:
    """Returns whether an imported module, and all that it may refer to, is as in `modules`."""
    imported = sys.modules[name]
    if (getattr(imported, "__file__", None) or "") != modules[name].file:
        return False
    if name in _FINDER.modules:
        return all(modules.get(key, old) == old for key, old in _FINDER.modules[name].items())
    return not _edited_in_this_process(modules.values()) and not _has_stale_bytecode(imported)


def _edited_in_this_process(modules: Iterable[OwnModule]) -> bool:
    import psutil  # seldom needed

    started = psutil.Process().create_time()
    files = (Path(module.file) for module in modules)
    return any(file.is_file() and file.stat().st_ctime >= started for file in files)


def _has_stale_bytecode(module: ModuleType) -> bool:
    """Python takes its cache for valid after an edit of the same size in the same second."""
    loader = getattr(module, "__loader__", None)
    if not isinstance(loader, SourceFileLoader):
        return False
    compiled = loader.source_to_code(loader.get_data(loader.path), loader.path)
    return loader.get_code(loader.name) != compiled


def _forget(names: Iterable[str]) -> None:
    """Unpins these modules and takes them out of `sys.modules`, with the rest of their packages."""
    packages = {name.partition(".")[0] for name in names}
    for name in [*sys.modules, *_FINDER.modules] if packages else ():
        if name.partition(".")[0] not in packages:
            continue
        file = getattr(sys.modules.get(name), "__file__", None)
        if not (file and _is_ours(Path(file).resolve())):  # the user's may be called `reward` too
            sys.modules.pop(name, None)
            _FINDER.modules.pop(name, None)


class _PinnedLoader(SourceFileLoader):
    def __init__(self, name: str, module: OwnModule) -> None:
        super().__init__(name, module.file)
        self._source = module.source

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self._source, self.path)


class _PinnedFinder:
    """Serves pinned modules to the import system, and only those."""

    def __init__(self) -> None:
        # By a module's name, all the modules that it was pinned with.
        self.modules: dict[str, Mapping[str, OwnModule]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if target:  # importlib.reload asks for the file as it is now
            self.modules.pop(name, None)
        module = self.modules.get(name, {}).get(name)
        if not module or _is_deleted(module):  # or lies in a zip file, which Python reads itself
            return None
        if not module.file:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = list(module.folders)
            return spec
        loader = _PinnedLoader(name, module) if module.file.endswith(".py") else None
        return spec_from_file_location(
            name,
            module.file,
            loader=loader,
            submodule_search_locations=list(module.folders) or None,
        )


_FINDER = _PinnedFinder()

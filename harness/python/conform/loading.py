"""From MODULE[:ATTRIBUTE] to an open backend."""

from __future__ import annotations

import functools
import hashlib
import importlib
import inspect
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Callable, cast

from .backend import Backend
from .errors import BadInput, Declined, explain
from .modules.signatures import signature_of
from .operations import OPS

# What a module may declare in its dictionary CONFORM: these attributes of Backend.
_DECLARATIONS = [
    *("name", "version", "device", "note", "traits", "dtypes", "batching"),
    *("declines", "unit_interval", "next_key"),
]
_OPENER = ["profile", "device", "impl"]


class _ModuleBackend(Backend):
    def __init__(self, functions: object, declared: object) -> None:
        self._functions = functions
        if not isinstance(declared, Mapping) or not set(declared) <= set(_DECLARATIONS):
            raise BadInput(
                f"CONFORM is {declared!r}: make it a dictionary with some of "
                + ", ".join(_DECLARATIONS)
            )
        vars(self).update(declared)

    def functions(self) -> object:
        return self._functions


def _import(name: str) -> ModuleType:
    """Looks in the working directory first, as `python -m` does. A path names a file."""
    folder = os.getcwd()
    sys.path.insert(0, folder)
    if name.endswith(".py") or "/" in name:
        path = Path(name).absolute()
        if not path.exists():
            raise BadInput(f"there is no file {path}")
        name, parent = path.stem, path.parent
        while (parent / "__init__.py").exists():
            name, parent = f"{parent.name}.{name}", parent.parent
        name, folder = name.removesuffix(".__init__"), str(parent)
        sys.path.insert(0, folder)
    if not all(name.split(".")):
        raise BadInput(f"'{name}' is no module's name: use one such as mylib.random")
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as missing:
        if not f"{name}.".startswith(f"{missing.name}."):
            raise
        raise BadInput(
            f"there is no module {name} in {folder}, on PYTHONPATH or among the packages of "
            f"{sys.executable}. Install it, or name another interpreter in CONFORM_PYTHON"
        ) from missing


def _attribute(module: ModuleType, path: str) -> Any:
    try:
        return functools.reduce(getattr, path.split("."), module)
    except AttributeError as cause:
        names = ", ".join(name for name in vars(module) if not name.startswith("_"))
        raise BadInput(f"{module.__name__} has no attribute {path}; it has: {names}") from cause


def _needs_no_arguments(function: Any) -> bool:
    try:
        inspect.signature(function).bind()
    except (TypeError, ValueError):
        return False
    return True


def _takes_seed(source: Any) -> bool:
    return "seed" in signature_of(source).parameters and not hasattr(source, "fold_in")


def _instance(source: Any) -> Any:
    """Calls a factory, and a class too, unless it takes a seed or its instances are the keys."""
    if isinstance(source, Mapping):
        return SimpleNamespace(**source)
    if inspect.isclass(source):
        makes_keys = any(hasattr(source, name) for name in OPS["key"].names)
        is_library = issubclass(source, Backend) or (
            makes_keys and _needs_no_arguments(source) and not _takes_seed(source)
        )
        return source() if is_library else source
    is_factory = inspect.isfunction(source) and _needs_no_arguments(source)
    return _instance(source()) if is_factory and not _takes_seed(source) else source


def _package(module: ModuleType) -> str:
    return module.__name__.partition(".")[0]


def _source_digest(module: ModuleType) -> str:
    """Of its package's imported files, and its neighbours' unless it is an installed one."""

    def home(package: str) -> Path | None:
        file = getattr(sys.modules.get(package), "__file__", None)
        if not isinstance(file, str):
            return None
        return Path(file).parents[1 if Path(file).stem == "__init__" else 0]

    own_home = home(_package(module))
    has_neighbours = own_home is not None and not own_home.name.endswith("-packages")
    digest = hashlib.sha256()
    for name, each in sorted(sys.modules.items()):
        package = name.partition(".")[0]
        if package == _package(module) or (has_neighbours and home(package) == own_home):
            file = getattr(each, "__file__", None)
            if isinstance(file, str) and os.path.isfile(file):
                digest.update(hashlib.sha256(Path(file).read_bytes()).digest())
    return digest.hexdigest()[:16]


def _locate(target: str) -> tuple[ModuleType, str]:
    """The module and the attribute. A dot may stand for the colon, as in numpy.random.Generator."""
    name, _, attribute = target.partition(":")
    try:
        return _import(name), attribute
    except BadInput:
        parent, _, last = name.rpartition(".")
        if attribute or not hasattr(sys.modules.get(parent), last):
            raise
        return sys.modules[parent], last


def _is_opener(source: Any) -> bool:
    """Whether it makes a backend that is already open."""
    return inspect.isfunction(source) and list(inspect.signature(source).parameters) == _OPENER


def _load(target: str) -> Backend | Callable[..., Backend]:
    module, attribute = _locate(target)
    source: Any = _instance(_attribute(module, attribute)) if attribute else module
    if _is_opener(source):
        return cast("Callable[..., Backend]", source)
    if isinstance(source, Backend):
        backend = source
    else:
        backend = _ModuleBackend(
            source, getattr(source, "CONFORM", vars(module).get("CONFORM", {}))
        )
    backend.name = backend.name or target
    backend.version = backend.version or getattr(sys.modules[_package(module)], "__version__", "")
    backend.build = backend.build or _source_digest(module)
    return backend


def start(target: str, profile: str, device: str | None, impl: str | None) -> Backend:
    try:
        backend = _load(target)
    except Declined:
        raise
    except (Exception, SystemExit) as failure:
        raise BadInput(f"{sys.executable} cannot load {target}: {explain(failure)}") from failure
    if not isinstance(backend, Backend):
        return backend(profile, device, impl)
    backend.open(profile, device, impl)
    return backend

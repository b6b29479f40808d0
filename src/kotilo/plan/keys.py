"""Keys of cached steps: hashes over their settings, their code and their inputs."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any

from kotilo.data.fingerprint import fingerprint

SOURCE = Path(__file__).parents[2]
DISTRIBUTIONS = {
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "docx": "python-docx",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def digest(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def code_digest(script: Path, modules: tuple[str, ...]) -> str:
    """Hash a script and `modules`, with all that they import, however lazily.

    A library counts by its version, and a user's own module by its text.
    """
    found = {"": fingerprint(script)}
    waiting = [*_imports(script), *modules]
    while waiting:
        name = waiting.pop()
        if name in found:
            continue
        if name.partition(".")[0] != "kotilo":
            found[name] = _outside_version(name)
        elif (path := SOURCE / f"{name.replace('.', '/')}.py").exists():
            found[name] = _module_digest(path)
            waiting += _imports(path)
    return digest(found)


@cache
def _module_digest(path: Path) -> str:
    # The page's template and style are code as much as the module that fills them.
    templates = sorted(path.parent.glob("templates/*"))
    return digest([fingerprint(file) for file in [path, *templates]])


@cache
def _imports(path: Path) -> list[str]:
    names = []
    for node in _statements(ast.parse(path.read_bytes()).body):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{a.name}" for a in node.names)]
    return [n if n.startswith("kotilo.") else n.partition(".")[0] for n in names]


def _statements(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk statements only, which is several times quicker than ast.walk."""
    for node in body:
        yield node
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            yield from _statements(getattr(node, block, ()))


@cache
def _outside_version(module: str) -> str:
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        return ""
    try:
        version = metadata.version(DISTRIBUTIONS.get(package, package))
    except metadata.PackageNotFoundError:
        version = ""
    if version and package == module:
        return version
    spec = util.find_spec(module)
    return version + (fingerprint(spec.origin) if spec and spec.origin else "")

"""Finding, fingerprinting and loading a user's class."""

import ast
import importlib
import importlib.util
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from tldr_assets.digest import digest
from tldr_assets.workflows.failures import WorkflowError, users_code

if TYPE_CHECKING:
    from tldr_assets.workflows.workflow import Workflow


def files_version(paths: Iterable[Path]) -> str:
    return digest(*(path.read_bytes() if path.is_file() else "missing" for path in paths))


def code_files(code: str, base: Path) -> list[Path]:
    """The file that `code` names and the files beside it that it imports, found without running any of them."""
    where, _ = _split(code)
    first = base / Path(where).expanduser() if where.endswith(".py") else _module_file(where)
    found = [first] if first else []
    for path in found:  # which grows
        for name in _imported_by(path):
            beside = found[0].parent / name
            fresh = [beside.with_name(f"{name}.py"), *sorted(beside.rglob("*.py"))]
            if name == "tldr_assets":  # a project may lie in a checkout
                continue
            found += [each for each in fresh if each.is_file() and each not in found]
    return found


def load_class(code: str, base: Path) -> "type[Workflow]":
    from tldr_assets.workflows.workflow import Workflow

    where, name = _split(code)
    if where.endswith(".py"):
        module = _run_file(base / Path(where).expanduser())
    else:
        with users_code(where, _module_file(where)):
            module = importlib.import_module(where)
    members = vars(module) | {name: getattr(module, name, None)}
    classes = {key: each for key, each in members.items() if isinstance(each, type) and issubclass(each, Workflow)}
    own = [key for key, each in classes.items() if each.__module__ == module.__name__]
    if not name and len(own) == 1:
        name = own[0]
    if name not in classes:
        choice = f"name one, as in {where}:{own[0]}" if own else "it defines no subclass of tldr_assets.Workflow"
        raise WorkflowError(f"{where} has {f'no workflow {name}' if name else 'no single workflow'}; {choice}")
    return classes[name]


def _split(code: str) -> tuple[str, str]:
    where, _, name = code.rpartition(":")
    return (where, name) if where and name.isidentifier() else (code, "")


def _run_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise WorkflowError(f"There is no file {path}")
    module = ModuleType(f"workflow_{digest(path)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # A process that lives on, such as a notebook's, may hold what the file imports as it was before an edit.
    beside = {str(each) for each in code_files(path.name, path.parent)[1:]}
    for name, held in [*sys.modules.items()] if beside else []:
        if getattr(held, "__dict__", {}).get("__file__") in beside:
            del sys.modules[name]
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that a user's `email.py` hides nothing
    with users_code(path.name, path):
        # From the text itself: cached bytecode can miss an edit that the fingerprint has seen.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _module_file(name: str) -> Path | None:
    with suppress(Exception):  # loading it will say what is wrong
        if (spec := importlib.util.find_spec(name)) and spec.origin:
            return Path(spec.origin)
    return None


def _imported_by(path: Path) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (OSError, SyntaxError, ValueError):
        return []
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or node.names[0].name for node in nodes if isinstance(node, ast.ImportFrom)]
    return sorted({name.partition(".")[0] for name in names})

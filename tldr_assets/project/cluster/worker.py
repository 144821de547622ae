"""What a worker does with each task. The scheduler imports this too, so it is light."""

import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from distributed import get_worker

from tldr_assets.digest import digest
from tldr_assets.errors import ModelError, TldrError

# Those that can change a result. Each is compared where both sides have it.
_LIBRARIES = (
    *("polars", "numpy", "scipy", "pydantic", "pystemmer", "faiss-cpu", "onnxruntime", "tokenizers"),
    *("spacy", "en_core_web_sm", "transformers", "sentence-transformers"),
)


class ClusterError(TldrError):
    """The cluster can't be reached, or can't do the work as this machine would."""


@cache
def versions() -> dict[str, str]:
    package = Path(__file__).parents[2]
    code = digest(*(path.read_bytes() for path in sorted(package.rglob("*")) if path.suffix in (".py", ".txt")))
    found = {"Python": "{}.{}".format(*sys.version_info), "tldr-assets": code}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


def perform(wanted: Mapping[str, str], payload: bytes) -> tuple[str, Any]:
    """The worker's name and the result. An error of ours is returned, since Dask would log it with the task's input."""
    name = str(get_worker().name)
    for library, own in versions().items():
        if wanted.get(library, own) != own:
            return name, ClusterError(
                f"The Dask worker {name} has {library} {own}, but this machine has {wanted[library]}, so results "
                "could differ. Install the same versions on both, and start the worker again."
            )
    work, item = pickle.loads(payload)
    try:
        return name, work(item)
    except (ModelError, ClusterError) as error:
        return name, type(error)(f"On the Dask worker {name}: {error}")
    except TldrError as error:
        return name, error

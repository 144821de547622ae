"""What a worker does with each task."""

import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, NamedTuple

from distributed import get_worker

from tldr_assets.briefing.gpu import gpu_work
from tldr_assets.digest import digest
from tldr_assets.errors import ModelError, TldrError

# Those that can change a result. Each is compared where both sides have it.
_LIBRARIES = (
    *("polars", "numpy", "scipy", "pydantic", "pystemmer", "faiss-cpu", "onnxruntime", "tokenizers"),
    *("spacy", "en_core_web_sm", "transformers", "sentence-transformers"),
)


class ClusterError(TldrError):
    """The cluster can't be reached, or can't do the work as this machine would."""


class Done(NamedTuple):
    worker: str
    result: Any  # or an error of ours, which Dask would log with the task's input if it were raised
    used_gpu: bool = False


@cache
def versions() -> dict[str, str]:
    package = Path(__file__).parents[2]
    code = digest(*(path.read_bytes() for path in sorted(package.rglob("*")) if path.suffix in (".py", ".txt")))
    found = {"Python": "{}.{}".format(*sys.version_info), "tldr-assets": code}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


def perform(wanted: Mapping[str, str], payload: bytes) -> Done:
    name = str(get_worker().name)
    for library, own in versions().items():
        if wanted.get(library, own) != own:
            difference = (
                f"The Dask worker {name} has {library} {own}, but this machine has {wanted[library]}, so results "
                "could differ. Install the same versions on both, and start the worker again."
            )
            return Done(name, ClusterError(difference))
    work, item = pickle.loads(payload)
    try:
        with gpu_work() as on_gpu:
            return Done(name, work(item), bool(on_gpu))
    except (ModelError, ClusterError) as error:
        return Done(name, type(error)(f"On the Dask worker {name}: {error}"))
    except TldrError as error:
        return Done(name, error)

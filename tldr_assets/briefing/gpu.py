"""What every call to a GPU goes through, so that none is made unnoticed and none is claimed that wasn't made."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import RLock
from typing import Any, Literal

from tldr_assets.errors import ModelError

Device = Literal["cpu", "cuda"]

# The most results that FAISS finds for one query on a GPU.
MOST_NEIGHBOURS = 2048

_DONE = ContextVar[set[str]]("done on the GPU")
_TURN = RLock()  # FAISS's GPU resources are not for two threads at once
_SCRATCH_BYTES = 256 * 2**20  # FAISS would otherwise keep up to 1.5 GB from the other libraries


@contextmanager
def on_gpu(work: str) -> Iterator[None]:
    """Put this around the calls. A failure is an error, never a quiet return to the CPU."""
    with _TURN:
        try:
            yield
        except Exception as error:  # the libraries' errors share no base
            cause = " ".join(str(error).split()) or type(error).__name__
            raise ModelError(f"Can't use the GPU for {work}: {cause}\nTo go without it, set `device: cpu`.") from error
    _DONE.get(set()).add(work)


@contextmanager
def gpu_work() -> Iterator[set[str]]:
    """Gathers the kinds of work that a GPU does for the block."""
    token = _DONE.set(done := set[str]())
    try:
        yield done
    finally:
        _DONE.reset(token)


@cache
def faiss_resources() -> Any:
    import faiss

    resources = faiss.StandardGpuResources()
    resources.setTempMemory(_SCRATCH_BYTES)
    return resources

"""Mapping over a Dask cluster. TLS, timeouts and retries come from Dask's own configuration."""

import pickle
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import chain
from typing import Any, NoReturn

import dask
from dask.utils import funcname, parse_timedelta
from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError
from pydantic import SecretStr

from tldr_assets.errors import TldrError
from tldr_assets.project.cluster.mapper import Item, Mapper, Result
from tldr_assets.project.cluster.worker import ClusterError, perform, versions
from tldr_assets.sources.models import first_line

_PATIENCE = "distributed.comm.timeouts.connect"
# Enough that no thread waits for its next task, and few enough that a dump is never held whole.
_TASKS_PER_THREAD = 2
# A task carries its input, so the scheduler can send it again when a worker dies. Scattered data would be lost.
_LARGE_TASKS = {"large-graph-warning-threshold": "1TB"}

# Nested, because here Dask takes a dotted key for one name.
dask.config.update_defaults({"distributed": {"comm": {"timeouts": {"connect": "10s"}}, "admin": _LARGE_TASKS}})


class ClusterMapper(Mapper):
    """It is connected only while it maps."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._patience = float(parse_timedelta(dask.config.get(_PATIENCE)))
        self._done_by = Counter[str]()
        self._devices = set[str]()

    def __call__(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        payloads = ((funcname(item if callable(item) else work), _pack(work, item)) for item in items)
        if not (first := next(payloads, None)):
            return
        with self._connected() as client:
            room, sent = _TASKS_PER_THREAD * self._await_threads(client), deque[Future]()
            for name, payload in chain([first], payloads):
                sent.append(client.submit(pickle.loads, payload, key=f"{name.strip('_')}-{uuid.uuid4().hex}"))
                while len(sent) > room:
                    yield self._result(client, sent.popleft())
                    room = _TASKS_PER_THREAD * self._await_threads(client)
            while sent:
                yield self._result(client, sent.popleft())

    def cut(self, length: int, piece: int) -> list[slice]:
        return [slice(start, start + piece) for start in range(0, length, piece)]

    def describe(self) -> str:
        """Sends a task, which a worker with other code or libraries refuses."""
        list(self(len, [""]))
        with self._connected() as client:
            return f"{self._address}; threads: {self._await_threads(client)}"

    def account(self) -> dict[str, Any]:
        if not self._done_by:
            return {}
        devices = " and ".join(sorted(self._devices))
        return {"cluster": self._address, "tasks by worker": dict(self._done_by), "device": devices}

    @contextmanager
    def _connected(self) -> Iterator[Client]:
        try:
            # As the default client, it would take over the Dask frames of users' workflows.
            client = Client(self._address, set_as_default=False, name="tldr-assets")
        except (OSError, TypeError, RuntimeError) as error:  # the last two are Dask's for TLS that isn't set up
            raise ClusterError(
                f"Can't reach the Dask scheduler at {self._address}: {first_line(error)}\n"
                "Start it, or remove `cluster` from the settings to work on this machine."
            ) from None
        try:
            yield client
        except (OSError, ClosedClientError):
            if client.status == "running":  # the items' own
                raise
            self._lost()
        finally:
            with suppress(TimeoutError):
                client.close(timeout=1)

    def _await_threads(self, client: Client) -> int:
        """Dask would wait for ever for a worker."""
        deadline = time.monotonic() + self._patience
        while True:
            try:
                threads = client.sync(client.scheduler.ncores_running, callback_timeout=self._patience)
            except (OSError, AttributeError):  # a client that is trying to connect again has no `scheduler`
                self._lost()
            if threads:
                return int(sum(threads.values()))
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"The Dask cluster at {self._address} has had no worker ready for {self._patience:g} s. "
                    f"Start one with `dask worker {self._address}`; one that is short of memory pauses."
                )
            time.sleep(0.2)

    def _result(self, client: Client, task: Future) -> Any:
        name = str(task.key).rpartition("-")[0]
        while not task.done():
            with suppress(Exception):  # it is raised again below
                task.exception(timeout=1)
            if not task.done():
                self._await_threads(client)
        try:
            worker, result, used_gpu = task.result()
        except KilledWorker as error:
            raise ClusterError(
                f"Each Dask worker that took up {name} died, {error.allowed_failures + 1} in all. "
                "They may need more memory; their logs will say."
            ) from None
        except CancelledError:
            self._lost()
        except ImportError as error:
            raise ClusterError(
                f"A Dask worker of {self._address} can't load {name}: {first_line(error)}\n"
                "Install the same tldr-assets, with the same extras, on every worker."
            ) from None
        if isinstance(result, TldrError):
            raise result
        self._done_by[worker] += 1
        self._devices.add("cuda" if used_gpu else "cpu")
        return result

    def _lost(self) -> NoReturn:
        raise ClusterError(f"Lost the Dask scheduler at {self._address}. The next run carries on from here.") from None


class _Packer(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, SecretStr):
            raise ClusterError("A secret is never sent to a cluster")
        return NotImplemented


@dataclass(frozen=True)
class _Performance:
    """Unpickling it does the work. So Dask is given nothing of ours to import: a worker that fails to, dies."""

    payload: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return perform, (versions(), self.payload)


def _pack(work: Callable[[Item], Result], item: Item) -> bytes:
    """Packed twice, so that a worker opens the work only once it knows that its code is the same."""
    _Packer(packed := BytesIO(), pickle.HIGHEST_PROTOCOL).dump((work, item))
    return pickle.dumps(_Performance(packed.getvalue()))

"""A real Dask scheduler and its workers, each a process on loopback."""

import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import patch

from distributed import Client

from tldr_assets_tests.servers import HOST, free_port, listens, process, scratch_folder

_CHECKOUT = Path(__file__).parents[1]
_ON_LOOPBACK = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]


class Cluster(ExitStack):
    """It starts without workers. `observer` is a client of its own, for asking the scheduler what happened."""

    def __init__(self, scheme="tcp"):
        super().__init__()
        self._scheme, self._port, self._numbers, self.workers = scheme, free_port(), count(), {}
        self.address = f"{scheme}://{HOST}:{self._port}"

    def __enter__(self):
        self.folder = self.enter_context(scratch_folder())
        self.scheduler = self._start(["scheduler", "--port", self._port], _CHECKOUT, lambda: listens(self._port))
        return self

    @contextmanager
    def observer(self):
        with Client(self.address, set_as_default=False) as client:
            yield client

    def with_workers(self, number, package=_CHECKOUT):
        """Start as many as are lacking."""
        while len(self.workers) < number:
            name = f"worker{next(self._numbers)}"
            command = ["worker", self.address, "--name", name, "--no-nanny", "--nthreads", 1, "--memory-limit", 0]
            self.workers[name] = self._start(command, package)
        with self.observer() as client:
            client.wait_for_workers(number, timeout=120)
        return self

    def stop_workers(self):
        while self.workers:
            _, worker = self.workers.popitem()
            worker.kill()
            worker.wait()
        return self

    @contextmanager
    def killing_a_worker(self, during):
        """Kill one that holds tasks, once the work has reached those of that name, and see that another redoes them."""
        name, submit, seen, kills = next(iter(self.workers)), Client.submit, count(1), []
        victim = self.workers.pop(name)

        def kill_once_it_has_tasks():
            deadline = time.monotonic() + 120
            while time.monotonic() < deadline:
                time.sleep(0.2)  # what it sent before it was stopped has arrived
                if held := client.processing([address])[address]:
                    victim.kill()
                    return held
            victim.kill()
            return ()

        def submit_and_freeze(client, *arguments, key):
            if key.startswith(during) and next(seen) == 2:
                victim.send_signal(signal.SIGSTOP)  # so that it can't finish them between the look and the kill
                kills.append(pool.submit(kill_once_it_has_tasks))
            return submit(client, *arguments, key=key)

        with self.observer() as client, ThreadPoolExecutor(1) as pool:
            address = next(at for at, each in client.scheduler_info()["workers"].items() if each["name"] == name)
            started = time.time()
            client.get_task_stream()  # the scheduler records from now on
            with patch.object(Client, "submit", submit_and_freeze):
                yield
            (kill,) = kills
            elsewhere = {task["key"] for task in client.get_task_stream(started) if task["worker"] != address}
            assert victim.wait() == -signal.SIGKILL
            assert kill.result(), "it had no tasks"
            assert elsewhere.issuperset(kill.result())

    def _start(self, arguments, package, ready=lambda: True):
        # It gets none of the stores' credentials.
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "TLDR_"))}
        environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # as Dask's nanny would set them
        command = [sys.executable, "-m", "dask", *arguments, "--protocol", self._scheme, *_ON_LOOPBACK]
        return self.enter_context(process(command, self.folder, ready, env=environment | {"PYTHONPATH": str(package)}))

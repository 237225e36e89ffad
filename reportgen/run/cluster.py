"""The same tasks on a Dask cluster."""

import multiprocessing
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle

from reportgen.errors import UserError
from reportgen.run.workers import Pool

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 30


class Cluster:
    """Each Dask worker keeps a local Pool, so a model that hangs or crashes cannot take it down."""

    def __init__(self, address: str, shared: Any, setup: Callable[[Path], None]) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise UserError(
                '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
            ) from error
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        self._name = f"reportgen-{uuid.uuid4().hex}"
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            self._client.register_plugin(_plugin(shared, setup), name=self._name)
        except Exception as error:
            self.close()
            raise UserError(
                f"the Dask scheduler at {address} has no worker that can run reportgen: {error}"
            ) from error
        self._executor = self._client.get_executor(pure=False)

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        # As bytes, so that neither the scheduler nor the Dask worker imports the user's model.
        payload = cloudpickle.dumps((task, arguments))
        future: Future[Any] = self._executor.submit(_relay, self._name, payload)
        return future

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be what failed
            self._client.unregister_worker_plugin(self._name)
        self._client.close()


def _plugin(shared: Any, setup: Callable[[Path], None]) -> Any:
    """A plugin reaches each worker once, also one that joins later, and brings the datasets."""
    from distributed import WorkerPlugin

    class Datasets(WorkerPlugin):  # type: ignore[misc]
        def setup(self, worker: Any) -> None:
            multiprocessing.current_process().daemon = False  # a daemon may start no process
            self.pool = Pool(worker.state.nthreads, False, setup, shared)

        def teardown(self, worker: Any) -> None:
            self.pool.close()

    return Datasets()


def _relay(plugin: str, payload: bytes) -> Any:
    from distributed import get_worker

    return get_worker().plugins[plugin].pool.submit(_unpack, payload).result()


def _unpack(worker: Any, payload: bytes) -> Any:
    task, arguments = cloudpickle.loads(payload)
    return task(worker, *arguments)

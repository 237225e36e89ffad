"""The same tasks on a Dask cluster, as the build sees it."""

import logging
import pickle
import queue
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from reportgen.errors import UserError
from reportgen.run.serving import CannotSend, pack

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 30


class Cluster:
    """Has a Pool's interface. Dask's own executor would report a lost scheduler as a cancel."""

    def __init__(self, address: str, shared: Any, setup: Callable[[Path], None]) -> None:
        self._address, self._name = address, f"reportgen-{uuid.uuid4().hex}"
        self._waiting: dict[Any, Future[Any]] = {}  # by Dask's future
        self._arrived: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._submitted = 0
        with ExitStack() as stack:
            self._client = self._connect(stack)
            self._send_datasets(shared, setup)
            threading.Thread(target=self._collect, daemon=True).start()
            stack.callback(self._arrived.put, None)
            self.close = stack.pop_all().close

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        from reportgen.run.dask_plugins import relay

        future: Future[Any] = Future()
        try:
            # As bytes, so that neither the scheduler nor the Dask worker imports the user's model.
            payload = pack((task, arguments))
        except CannotSend as error:
            future.set_exception(error)
            return future
        self._submitted += 1
        remote = self._client.submit(
            relay, self._name, payload, pure=False, priority=-self._submitted
        )
        self._waiting[remote] = future
        future.add_done_callback(lambda _: self._arrived.put(remote))
        remote.add_done_callback(self._arrived.put)
        return future

    def _connect(self, stack: ExitStack) -> Any:
        try:
            from distributed import Client
        except ImportError as error:
            raise UserError(
                '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
            ) from error
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL + 1)  # it prints tracebacks for what we report in a line
        try:
            client = Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(f"cannot reach a Dask scheduler at {self._address}: {error}") from error

        @stack.callback
        def disconnect() -> None:
            with suppress(OSError):  # the scheduler may be what failed
                client.close(timeout=_CONNECT_SECONDS)

        return client

    def _send_datasets(self, shared: Any, setup: Callable[[Path], None]) -> None:
        from reportgen.run.dask_plugins import Datasets, Sweeper, check_worker

        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            self._client.register_plugin(Sweeper(self._name, self._client.id))
            self._client.register_plugin(Datasets(self._name, shared, setup))
            self._client.run(check_worker, self._name)
        except Exception as error:
            raise UserError(
                f"the Dask cluster at {self._address} cannot run this build: {error}"
            ) from error

    def _collect(self) -> None:
        staffed = time.monotonic()
        while True:
            try:
                try:
                    remote = self._arrived.get(timeout=1)
                except queue.Empty:
                    # With no worker left, Dask would wait for ever.
                    if self._client.nthreads(callback_timeout=_WORKER_SECONDS):
                        staffed = time.monotonic()
                    elif time.monotonic() - staffed > _WORKER_SECONDS:
                        raise TimeoutError("it has no worker left") from None
                    continue
                if remote is None:
                    return
                staffed = time.monotonic()
                self._settle(remote)
            except Exception as error:
                reason = " ".join(str(error).split())
                lost = ConnectionError(f"lost the Dask cluster at {self._address}: {reason}")
                for future in list(self._waiting.values()):
                    with suppress(InvalidStateError):
                        future.set_exception(lost)

    def _settle(self, remote: Any) -> None:
        future = self._waiting.get(remote)
        if future and not future.done():
            result, error = pickle.loads(remote.result())
            with suppress(InvalidStateError):  # called off in the meantime
                if error:
                    future.set_exception(error)
                else:
                    future.set_result(result)
        if self._waiting.pop(remote, None):
            remote.release()  # frees its result, or calls it off

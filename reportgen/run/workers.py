"""A pool in which one task can hang or crash its process without harming the others."""

import faulthandler
import gc
import multiprocessing
import os
import queue
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import cloudpickle

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_UNSAFE_TO_FORK = ("jax", "tensorflow", "torch")


class WorkerLost(Exception):
    """The process that ran a task is gone."""

    def __init__(self, timed_out: bool, exit_code: int | None) -> None:
        super().__init__(timed_out, exit_code)
        self.timed_out = timed_out
        self.exit_code = exit_code


@dataclass
class Worker:
    """What each task gets as its first argument."""

    shared: Any
    alarm_file: TextIO

    def allow(self, seconds: float) -> None:
        """End this process unless it calls again, or finishes its task, in time.

        faulthandler's watchdog is a C thread, so it also stops code that holds the GIL.
        """
        faulthandler.dump_traceback_later(seconds, exit=True, file=self.alarm_file)


def usable_cores() -> int:
    """Cores that this process may use, within its container's limit."""
    from loky import cpu_count

    return int(cpu_count())


def may_fork() -> bool:
    """Forking saves each worker a second of imports. Ask before starting any thread."""
    wanted = os.environ.get("REPORTGEN_START_METHOD")
    if wanted in ("fork", "spawn"):
        return wanted == "fork"
    return sys.platform == "linux" and threading.active_count() == 1


class Pool:
    """Runs tasks in the order given. Each process has an executor of its own to break."""

    def __init__(
        self,
        size: int,
        fork: bool,
        setup: Callable[[Path], None],
        shared: Any = None,
        nice: bool = False,
    ) -> None:
        """`setup` runs in each process and gets a scratch folder. A `nice` pool gives way."""
        self._scratch = tempfile.TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)
        self._start_arguments = (shared, setup, self._scratch.name, os.getpid(), nice)
        self._lock = threading.Lock()
        self._closed = False
        self._all: list[_Slot] = []
        self._idle: queue.SimpleQueue[_Slot | None] = queue.SimpleQueue()
        fork = fork and not any(name in sys.modules for name in _UNSAFE_TO_FORK)
        for _ in range(size):
            self._idle.put(self._new_slot(fork))
        self._dispatchers = ThreadPoolExecutor(size, thread_name_prefix="reportgen")

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._dispatchers.submit(self._run, task, arguments)

    def close(self) -> None:
        """Stop at once, whatever is running."""
        self._dispatchers.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
        for slot in self._all:
            slot.kill()
        for slot in self._all:
            slot.executor.shutdown()
        self._dispatchers.shutdown()
        self._scratch.cleanup()

    def _new_slot(self, fork: bool) -> "_Slot":
        with self._lock:
            if self._closed:
                raise WorkerLost(False, None)
            self._all.append(_Slot(fork, self._start_arguments))
            return self._all[-1]

    def _run(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        payload = cloudpickle.dumps((task, arguments))
        slot = self._idle.get()
        try:
            # Other threads are busy by now, so a replacement is never forked.
            slot = slot or self._new_slot(fork=False)
            try:
                return slot.executor.submit(_call, payload).result()
            except BrokenProcessPool:
                lost, slot = slot, None
                lost.executor.shutdown()
                alarm = Path(self._scratch.name, str(lost.process.pid))
                timed_out = alarm.exists() and alarm.stat().st_size > 0
                raise WorkerLost(timed_out, lost.process.exitcode) from None
        finally:
            self._idle.put(slot)


class _Slot:
    """One process. It poses as its executor's context in order to keep hold of that process."""

    def __init__(self, fork: bool, start_arguments: tuple[Any, ...]) -> None:
        self._context = multiprocessing.get_context("fork") if fork else _fresh_interpreter()
        context: Any = self
        self.executor = ProcessPoolExecutor(1, context, _start, start_arguments)
        with warnings.catch_warnings():
            # The only other threads are idle ones of ours and of the numerical libraries.
            warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
            self.executor.submit(int)

    def Process(self, **options: Any) -> Any:
        self.process: Any = self._context.Process(**options)
        return self.process

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def kill(self) -> None:
        if self.process.exitcode is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    os.kill(self.process.pid, signal.SIGTERM)
                else:
                    os.kill(self.process.pid, signal.SIGKILL)
                    os.killpg(self.process.pid, signal.SIGKILL)  # what the model itself started


def _fresh_interpreter() -> Any:
    """Like `spawn`, but the user's script is not run again, so it needs no `__main__` guard."""
    from loky.backend import get_context

    return get_context("loky")


_worker: Worker  # set once in each worker process


def _start(
    shared: Any, setup: Callable[[Path], None], scratch: str, parent: int, nice: bool
) -> None:
    global _worker
    if sys.platform != "win32":
        os.setpgid(0, 0)  # Ctrl-C goes to the parent alone, which ends the whole group
        os.nice(5 if nice else 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    silence = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    os.dup2(silence.fileno(), 1)
    os.dup2(silence.fileno(), 2)
    sys.stdout = sys.stderr = silence
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    _worker = Worker(shared, Path(scratch, str(os.getpid())).open("w"))  # noqa: SIM115
    gc.disable()  # imports make many objects and no garbage
    setup(Path(scratch))
    gc.freeze()
    gc.enable()


def _follow(parent: int) -> None:
    """Leave when the parent has been killed outright."""
    while os.getppid() == parent or sys.platform == "win32":
        time.sleep(0.25)
    os._exit(1)


def _call(payload: bytes) -> Any:
    task, arguments = cloudpickle.loads(payload)
    try:
        return task(_worker, *arguments)
    finally:
        faulthandler.cancel_dump_traceback_later()

"""Has figures drawn in processes of their own, while models are still being fitted."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from reportgen.draw import render
from reportgen.draw.svg import Svg
from reportgen.records.codec import digest
from reportgen.run.cache import Cache
from reportgen.run.options import Options
from reportgen.run.workers import Pool

T = TypeVar("T")

_MOST_PAINTERS = 4


class Order(Generic[T]):
    """A figure that was in the cache, or is on its way."""

    def __init__(self, identity: str, future: Future[T]) -> None:
        self.identity = identity
        self._future = future

    @property
    def result(self) -> T:
        return self._future.result()


class Studio:
    def __init__(self, cache: Cache, options: Options) -> None:
        self._cache, self._options = cache, options
        self._pool: Pool | None = None
        self._orders: dict[str, Order[Any]] = {}
        self._fresh: list[tuple[str | None, Order[Any]]] = []

    def open(self) -> Pool:
        """Called early when there will be drawing, so that matplotlib loads in the background."""
        if self._pool is None:
            size = min(self._options.jobs, _MOST_PAINTERS)
            self._pool = Pool(size, self._options.fork, setup=render.prepare_painter, nice=True)
        return self._pool

    def svg(self, drawer: str, *arguments: Any) -> Order[Svg]:
        return self._order(Svg, render.for_page, drawer, arguments)

    def file(self, drawer: str, arguments: tuple[Any, ...], file_format: str) -> Order[bytes]:
        return self._order(bytes, render.for_file, drawer, arguments, file_format)

    def font(self, characters: str) -> Order[str]:
        return self._order(str, render.font_for_page, characters)

    def keep(self) -> None:
        for key, order in self._fresh:
            self._cache.put(key, order.result)

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _order(self, kind: type[T], task: Callable[..., T], *arguments: Any) -> Order[T]:
        identity = digest(task.__name__, arguments)
        if identity not in self._orders:
            key, future = self._cache.key(identity), Future[T]()
            if (kept := self._cache.get(key, kind)) is not None:
                future.set_result(kept)
                self._orders[identity] = Order(identity, future)
            else:
                self._orders[identity] = Order(identity, self.open().submit(task, *arguments))
                self._fresh.append((key, self._orders[identity]))
        return self._orders[identity]

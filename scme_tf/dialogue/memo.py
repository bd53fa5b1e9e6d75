"""A bounded cache that is read at the speed of a dict."""

from collections.abc import Callable


class Memo[K, V](dict[K, V]):
    """`memo[key]` is `compute(key)`, computed on first use. Starts afresh at `limit` entries."""

    def __init__(self, compute: Callable[[K], V], limit: int = 10_000):
        self._compute = compute
        self._limit = limit

    def __missing__(self, key: K) -> V:
        if len(self) >= self._limit:
            self.clear()
        value = self[key] = self._compute(key)
        return value

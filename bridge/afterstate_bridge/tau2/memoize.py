"""Caching for the benchmark's functions that run in every episode and always give the same result."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


def memoize(function: Callable[..., Result], key: Callable[..., Hashable]) -> Callable[..., Result]:
    """Caches `function`. `key` takes the same arguments, and returns the part of them on which the result depends."""
    cache: dict[Hashable, Result] = {}

    def call(*arguments: Any, **options: Any) -> Result:  # noqa: ANN401 - whatever the function takes
        cache_key = key(*arguments, **options)
        if cache_key not in cache:
            cache[cache_key] = function(*arguments, **options)
        return cache[cache_key]

    return call

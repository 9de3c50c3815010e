"""For functions of the benchmark's that it calls in every episode, and that always give the same answer."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


def remembered(function: Callable[..., Result], key: Callable[..., Hashable]) -> Callable[..., Result]:
    """`key` takes the same arguments, and gives the part of them on which the result depends."""
    known: dict[Hashable, Result] = {}

    def call(*arguments: Any, **options: Any) -> Result:  # noqa: ANN401 - whatever the function takes
        found = key(*arguments, **options)
        if found not in known:
            known[found] = function(*arguments, **options)
        return known[found]

    return call

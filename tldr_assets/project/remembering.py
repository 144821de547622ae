"""What a build works out once."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    from tldr_assets.project.build import Build

T = TypeVar("T")


def once_per_build(make: Callable[["Build"], T]) -> Callable[["Build"], T]:
    """So a change made while a build runs is in neither its rows nor their fingerprint. Collecting starts afresh."""

    @wraps(make)
    def remembered(build: "Build") -> T:
        if make not in build.remembered:
            build.remembered[make] = make(build)
        return cast(T, build.remembered[make])

    return remembered

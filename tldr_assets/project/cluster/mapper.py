"""The one seam between working here and working on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from tldr_assets.extras import extra
from tldr_assets.settings.project import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")


class Mapper:
    """The built-in `map`, for work that a cluster could do instead: the function and the items must pickle."""

    def __call__(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(work, items)

    def cut(self, length: int, piece: int) -> list[slice]:
        """Slices of about `piece` rows for a cluster to share out. Here, cutting gains nothing."""
        return [slice(length)]

    def describe(self) -> str | None:
        """The cluster, if there is one, once it has been seen to work."""
        return None

    def account(self) -> dict[str, Any]:
        """Where the work so far was done, if any was sent away."""
        return {}


def open_mapper(settings: Settings) -> Mapper:
    if not settings.cluster:
        return Mapper()
    with extra("dask", "The `cluster` setting"):
        from tldr_assets.project.cluster.client import ClusterMapper
    return ClusterMapper(settings.cluster)

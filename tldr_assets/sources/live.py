"""What a poll of a live source gives: a source that can't be asked for the past, such as a feed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tldr_assets.sources.articles import Article
from tldr_assets.sources.health import Health
from tldr_assets.sources.records import Refusal


@dataclass(frozen=True)
class Polled:
    deliveries: Mapping[str, Sequence[Article | Refusal]]  # by origin
    health: Sequence[Health]  # one for every source, whether or not it delivered
    acknowledge: Callable[[], None]  # called once all has landed: saves validators, cursors or offsets

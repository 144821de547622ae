"""Optional dependencies, which name themselves when they are missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from tldr_assets.errors import MissingExtraError


@contextmanager
def extra(name: str, needed_for: str) -> Iterator[None]:
    """Put this around the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{needed_for} needs the `{name}` extra ({error.name} is missing). "
            f'In a checkout, run `uv tool install ".[{name}]"`, `uv sync --extra {name}` or `pip install ".[{name}]"`.'
        ) from None

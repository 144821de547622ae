"""A fault in a user's code, told by its file and line."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tldr_assets.errors import TldrError

_PANDAS_HINT = ' For code in the style of pandas, put `frame_type = "pandas"` in the class.'


class WorkflowError(TldrError):
    """A user's own workflow or notebook failed. Its cause holds the traceback."""


def file_of(kind: type) -> str | None:
    return getattr(sys.modules.get(kind.__module__), "__file__", None)


@contextmanager
def users_code(name: str, file: str | Path | None) -> Iterator[None]:
    from polars.exceptions import PanicException

    try:
        yield
    except WorkflowError:
        raise
    except TldrError as error:
        raise WorkflowError(f"{name}: {error}") from error
    except (Exception, SystemExit, PanicException) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        place = f" at {Path(file).name}, line {lines[-1]}" if file and lines else ""
        cause = str(error).partition("\n")[0]
        hint = _PANDAS_HINT if "assignment by index" in cause else ""
        raise WorkflowError(f"{name} failed{place}: {type(error).__name__}: {cause}{hint}") from error

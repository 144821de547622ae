"""Running a notebook with parameters, by papermill."""

import logging
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tldr_assets.extras import extra
from tldr_assets.workflows.failures import WorkflowError


def run_notebook(
    path: Path, parameters: Mapping[str, Any], folder: Path, cell_seconds: int, keep: Callable[[bytes], None]
) -> None:
    """`keep` is given the executed copy, also when a cell failed."""
    with extra("notebooks", "Running a notebook"):
        import papermill
        from traitlets.config import Config

    if not path.is_file():
        raise WorkflowError(f"There is no notebook {path}")
    logging.getLogger("papermill").addFilter(_is_news)
    with tempfile.TemporaryDirectory() as scratch:
        executed = Path(scratch, path.name)
        # Sockets in a private folder, where there are such, and not ports that any user of the machine can reach.
        sockets = {"transport": "ipc", "ip": str(Path(scratch, "kernel"))} if os.name == "posix" else {}
        try:
            papermill.execute_notebook(
                path,
                executed,
                dict(parameters),
                kernel_name="python3",  # this environment's, whichever the notebook was saved with
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                execution_timeout=cell_seconds,
                config=Config(KernelManager=sockets),
                resources={"metadata": {"path": str(folder)}},
            )
        except papermill.PapermillExecutionError as error:
            raise WorkflowError(
                f"{path.name} failed at In [{error.exec_count}]: {error.ename}: {error.evalue}"
            ) from error
        except Exception as error:  # not a notebook, a dead kernel, or a cell out of time
            raise WorkflowError(f"{path.name} failed: {str(error).partition(chr(10))[0]}") from error
        finally:
            if executed.exists():
                keep(executed.read_bytes())


def _is_news(record: logging.LogRecord) -> bool:
    """Every notebook is given `day` and `home`, whether or not it declares them."""
    return not str(record.msg).startswith(("Passed unknown parameter", "Input notebook does not contain a cell"))

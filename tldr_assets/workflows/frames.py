"""Handing a workflow the kind of frame that it asks for, and taking back whichever it returns."""

from typing import TYPE_CHECKING, Any

import polars as pl

from tldr_assets.errors import MissingExtraError
from tldr_assets.extras import extra
from tldr_assets.workflows.failures import WorkflowError, file_of, users_code

if TYPE_CHECKING:
    from tldr_assets.workflows.workflow import Workflow


def apply(workflow: "Workflow", frame: pl.DataFrame) -> pl.DataFrame:
    return call(workflow, _as_type(frame, workflow))


def call(workflow: "Workflow", given: Any) -> pl.DataFrame:
    with users_code(workflow.name, file_of(type(workflow))):
        return to_polars(workflow.workflow(given), workflow.name)


def to_polars(result: Any, name: str) -> pl.DataFrame:
    library = type(result).__module__.partition(".")[0]
    if isinstance(result, pl.DataFrame | pl.LazyFrame):
        return result if isinstance(result, pl.DataFrame) else result.collect()
    if library == "dask":
        return to_polars(result.compute(), name)
    if library in ("pandas", "cudf"):
        table = result.to_frame() if result.ndim == 1 else result
        # After a groupby, the keys are in the index.
        table = table.reset_index(drop=not any(table.index.names) or set(table.index.names) <= set(table.columns))
        return pl.from_pandas(table.rename(columns=str)) if library == "pandas" else pl.DataFrame(table.to_arrow())
    raise WorkflowError(f"{name} should return a frame, not {'None' if result is None else type(result).__name__}")


def _as_type(frame: pl.DataFrame, workflow: "Workflow") -> Any:
    match str(workflow.frame_type).lower():
        case "polars":
            return frame.clone()  # a few methods work in place
        case "pandas":
            with extra("pandas", "A workflow on pandas frames"):
                return frame.to_pandas()
        case "dask":
            with extra("dask", "A workflow on Dask frames"):
                import dask.dataframe

                return dask.dataframe.from_pandas(frame.to_pandas())
        case "cudf":
            try:
                import cudf
            except ModuleNotFoundError:
                raise MissingExtraError('A workflow on cuDF frames needs RAPIDS cuDF; or use "pandas"') from None
            return cudf.DataFrame.from_arrow(frame.to_arrow(compat_level=pl.CompatLevel.oldest()))
    raise WorkflowError(f"{workflow.name}: frame_type is polars, pandas, cudf or dask, not {workflow.frame_type!r}")

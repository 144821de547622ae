"""The three-dimensional map of the corpus."""

import polars as pl

from tldr_assets.tables.table import CONTENT_ID, VECTOR, Column, Table

_POSITION = tuple(Column(axis, pl.Float32, f"The {axis} coordinate.") for axis in "xyz")
_VERSION = Column("map_version", pl.String, "The fit; coordinates are comparable only within one.")

MAP_MODEL = Table(
    "map_model",
    grain="anchor that articles are placed by",
    key=("anchor",),
    daily=False,
    columns=(
        Column("anchor", pl.Int32, "The anchor's number."),
        Column("vector", VECTOR, "A fitted article's embedding, or one axis of a projection."),
        *_POSITION,
        Column("method", pl.String, "`umap`, or `projection` for a corpus too small for it."),
        Column("corpus_size", pl.Int64, "How many items were built at the time of the fit."),
        Column("fitted_with", pl.String, "A hash of the embedding and map settings."),
        _VERSION,
    ),
)

UMAP_COORDS = Table(
    "umap_coords",
    grain="article",
    key=("content_id",),
    role="warehouse",
    columns=(CONTENT_ID, *_POSITION, _VERSION),
)

"""Which countries write most alike on a topic."""

from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.landscape.research.corpus import CELL, Corpus
from tldr_assets.tables.research import COUNTRY_SIMILARITY

# Gives the wanted works, once each and in any batches, as work_id, vector and model.
VectorSource = Callable[[pl.Series], Iterable[pl.DataFrame]]


def compare_countries(corpus: Corpus, vectors_of: VectorSource) -> pl.DataFrame:
    """Rows of `country_similarity`. Only the vectors that a comparison uses are asked for."""
    settings = corpus.settings
    with_abstract = corpus.numbered(corpus.works.filter(~pl.col("title_only")).select("work_id"))
    members = corpus.cells.join(with_abstract, on="work", how="semi")
    cells = members.group_by(CELL).len().filter(pl.col("len") >= settings.similarity_min_papers)
    cells = cells.filter(pl.len().over("year", "topic_id") >= settings.similarity_min_countries)
    if cells.is_empty():
        return COUNTRY_SIMILARITY.empty()
    cells = cells.sort(CELL).with_row_index("cell")
    members = members.join(cells, on=CELL).select("cell", "work", "weight")
    means, model = _directions(corpus, members, cells.height, vectors_of)

    own, other, ranks, cosines = [], [], [], []
    for first, size in cells.group_by("year", "topic_id").agg(pl.min("cell"), size=pl.len())["cell", "size"].rows():
        block = means[first : first + size]
        alike = (block @ block.T).round(6)
        np.fill_diagonal(alike, -np.inf)
        nearest = np.argsort(-alike, axis=1, kind="stable")[:, : min(settings.similar_countries, size - 1)]
        row, rank = np.indices(nearest.shape)
        own.append(first + row.ravel())
        other.append(first + nearest.ravel())
        ranks.append(1 + rank.ravel())
        cosines.append(alike[row, nearest].ravel())
    return corpus.labelled(
        cells[np.concatenate(own)].with_columns(
            similar_country=cells["country"].gather(np.concatenate(other)),
            rank=np.concatenate(ranks),
            similarity=np.concatenate(cosines),
            model=pl.lit(model),
        )
    )


def _directions(corpus: Corpus, members: pl.DataFrame, cells: int, vectors_of: VectorSource) -> tuple[np.ndarray, str]:
    """Each cell's mean vector at unit length, summed a batch at a time, and the model's name."""
    from scipy import sparse

    ids = corpus.papers["work_id"]
    weights = sparse.csc_array((members["weight"], (members["cell"], members["work"])), shape=(cells, len(ids)))
    sums, model = np.zeros((cells, 0)), ""
    for batch in vectors_of(ids.gather(members["work"].unique().sort())):
        vectors, model = to_matrix(batch["vector"]), batch["model"][0]
        if not sums.size:
            sums = np.zeros((cells, vectors.shape[1]))
        part = weights[:, ids.search_sorted(batch["work_id"]).to_numpy()].tocsr()
        touched = np.flatnonzero(np.diff(part.indptr))
        sums[touched] += part[touched] @ vectors
    sums /= np.sqrt(np.einsum("cd,cd->c", sums, sums))[:, None].clip(1e-12)
    return sums, model

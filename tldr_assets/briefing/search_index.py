"""One day's articles, arranged so that a search needs to read nothing else."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

from tldr_assets.briefing.embed import Vectors, to_matrix
from tldr_assets.briefing.gpu import MOST_NEIGHBOURS, Device, faiss_resources, on_gpu
from tldr_assets.tables.features import SEARCH_INDEX

Hashes = NDArray[np.uint64]
Rows = NDArray[np.intp]

OPENING_CHARACTERS = 240


def hashes(texts: Iterable[str]) -> Hashes:
    return np.fromiter((xxhash.xxh3_64_intdigest(text.encode()) for text in texts), np.uint64)


def index_articles(content: pl.DataFrame, embeddings: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """One day's row of `search_index`. Half precision needs no training and leaves the ranking as it is."""
    if content.is_empty():
        return SEARCH_INDEX.empty()
    import faiss
    from scipy.sparse import csr_array

    content, embeddings, terms = (frame.sort("content_id") for frame in (content, embeddings, terms))
    vectors = to_matrix(embeddings["vector"])
    index = faiss.IndexScalarQuantizer(vectors.shape[1], faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)
    index.add(vectors)

    used = terms["terms"].explode().drop_nulls()
    distinct = used.unique()
    term_hashes, places = np.unique(hashes(distinct), return_inverse=True)
    columns = places[used.cast(pl.Enum(distinct)).to_physical().to_numpy()]
    counts = terms["counts"].explode().drop_nulls().clip(upper_bound=255).to_numpy().astype(np.uint8)
    starts = np.concatenate([[0], terms["terms"].list.len().to_numpy().cumsum(dtype=np.int64)])
    by_term = csr_array((counts, columns, starts), (terms.height, len(term_hashes))).tocsc()

    text, title = pl.col("text"), pl.col("title")
    is_short = text.str.len_chars() <= OPENING_CHARACTERS
    # Different stories may share a stub such as "Read more", so a short text is a reprint only under the same title.
    wordings = content.select(pl.when(is_short).then(title + "\n" + text).otherwise(text)).to_series()
    cut = text.str.head(OPENING_CHARACTERS).str.replace(r"\s+\S{0,30}$", "") + "…"
    articles = content.select(
        "content_id",
        "title",
        "source",
        "url",
        "published_at",
        opening=pl.when(is_short).then(text).otherwise(cut).str.replace_all("\n", " "),
        wording=hashes(wordings),
        length=terms["counts"].list.sum(),
    )
    arrays = {"term_hashes": term_hashes.astype("<u8"), "term_starts": by_term.indptr.astype("<i4")}
    arrays |= {"term_rows": by_term.indices.astype("<i4"), "term_counts": by_term.data}
    arrays["index"] = faiss.serialize_index(index)
    row = embeddings.head(1).select("day", "model", articles=articles.to_struct().implode())
    return SEARCH_INDEX.typed(row.with_columns(pl.Series(name, [array.tobytes()]) for name, array in arrays.items()))


def all_cosines(indexes: Iterable[Any], vector: Vectors) -> Vectors:
    """With every vector of each FAISS index, in their order."""
    parts = []
    for index in indexes:
        found, rows = index.search(vector[None], index.ntotal)
        parts.append(cosines := np.zeros(index.ntotal, np.float32))
        cosines[rows[rows >= 0]] = found[rows >= 0]
    return np.concatenate(parts)


class DayIndex:
    """A row of `search_index`, ready to search."""

    def __init__(self, row: pl.DataFrame, device: Device = "cpu") -> None:
        import faiss

        self.day: date = row["day"][0]
        self.model: str = row["model"][0]
        self.articles: pl.DataFrame = row["articles"][0].struct.unnest()
        self.size = self.articles.height
        self.wordings: Hashes = self.articles["wording"].to_numpy()
        self.lengths = self.articles["length"].to_numpy()
        self._index = faiss.deserialize_index(np.frombuffer(row["index"][0], np.uint8))
        self._hashes = np.frombuffer(row["term_hashes"][0], "<u8")
        self._starts = np.frombuffer(row["term_starts"][0], "<i4")
        self._rows = np.frombuffer(row["term_rows"][0], "<i4")
        self._counts = np.frombuffer(row["term_counts"][0], np.uint8)
        # A smaller day is too little work for the trip to a GPU.
        self._wants_gpu = device == "cuda" and self.size >= MOST_NEIGHBOURS

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By id or by URL."""
        return {name: row for column in ("url", "content_id") for row, name in enumerate(self.articles[column]) if name}

    @cached_property
    def rows_from(self) -> dict[str, list[int]]:
        """By source, in lower case."""
        rows: dict[str, list[int]] = {}
        for row, source in enumerate(self.articles["source"].fill_null("")):
            rows.setdefault(source.casefold(), []).append(row)
        return rows

    def vector(self, row: int) -> Vectors:
        vector: Vectors = self._index.reconstruct(row)
        return vector

    def cosines(self, vector: Vectors) -> Vectors:
        import faiss

        if self._wants_gpu:
            with on_gpu("search"):
                return all_cosines(self._gpu_shards, vector)
        # One query can't be shared out, and on a busy machine waiting for the idle threads takes far longer than it.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        try:
            return all_cosines([self._index], vector)
        finally:
            faiss.omp_set_num_threads(threads)

    def shards(self) -> Iterator[Any]:
        """The vectors as flat indexes, each small enough that a GPU gives every one of its scores."""
        import faiss

        for start in range(0, self.size, MOST_NEIGHBOURS):
            shard = faiss.IndexFlatIP(self._index.d)
            shard.add(self._index.reconstruct_n(start, min(MOST_NEIGHBOURS, self.size - start)))
            yield shard

    @cached_property
    def _gpu_shards(self) -> list[Any]:
        import faiss

        return [faiss.index_cpu_to_gpu(faiss_resources(), 0, shard) for shard in self.shards()]

    def uses(self, terms: Hashes) -> tuple[Rows, Rows, NDArray[np.uint8]]:
        """For each use of one of the terms: which term, which article, and how many times."""
        first, end = self._spans(terms)
        sizes = end - first
        cells = np.arange(sizes.sum()) + np.repeat(end - sizes.cumsum(), sizes)
        return np.repeat(np.arange(len(terms)), sizes), self._rows[cells], self._counts[cells]

    def holders(self, terms: Hashes) -> Rows:
        """How many articles use each term."""
        first, end = self._spans(terms)
        return end - first

    def terms_of(self, row: int) -> tuple[Hashes, NDArray[np.uint8]]:
        cells = np.flatnonzero(self._rows == row)
        return self._hashes[self._starts.searchsorted(cells, "right") - 1], self._counts[cells]

    def _spans(self, terms: Hashes) -> tuple[Rows, Rows]:
        first, end = self._hashes.searchsorted(terms), self._hashes.searchsorted(terms, "right")
        return self._starts[first], self._starts[end]

"""A day's vectors as a FAISS index."""

import polars as pl

from tldr_assets.briefing.embed import to_matrix


def index_articles(embeddings: pl.DataFrame) -> pl.DataFrame:
    """One day's row of `search_index`. Half precision needs no training and leaves the ranking as it is."""
    import faiss

    vectors = to_matrix(embeddings["vector"])
    index = faiss.IndexScalarQuantizer(vectors.shape[1], faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)
    index.add(vectors)
    return embeddings.select(
        pl.col("day").first(),
        content_ids=pl.col("content_id").implode(),
        index=pl.lit(faiss.serialize_index(index).tobytes()),
    )

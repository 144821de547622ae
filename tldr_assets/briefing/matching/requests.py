"""From what a reader wrote to what is searched for."""

import polars as pl

from tldr_assets.briefing.embed import Encoder, to_column


def embed_requests(requests: pl.DataFrame, encoder: Encoder) -> pl.DataFrame:
    """Rows of `requests`, from rows that have only what the reader wrote."""
    texts = requests["text"].unique(maintain_order=True)
    vectors = pl.DataFrame([texts, to_column(encoder.encode(texts.to_list()))])
    return requests.drop("vector", strict=False).join(vectors, on="text", how="left", maintain_order="left")

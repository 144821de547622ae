"""From what a reader wrote to what is searched for."""

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import Encoder, Vectors, to_column
from tldr_assets.briefing.matching.phrasing import Phrasing, read_request
from tldr_assets.briefing.terms import WORD, words_and_stems
from tldr_assets.tables.matching import REQUESTS

_DERIVED = ("vector", "query", "words", "terms", "weights", "breadth")
_BACKGROUND_WEIGHT = 0.4
_LEAST_WEIGHT = 0.02

# A request that means much the same as one of these is broad: no single article will resemble it closely.
_SECTIONS = (
    "arts and culture", "business", "crime and justice", "disasters and accidents", "education", "entertainment",
    "health", "international affairs", "politics", "religion", "science", "society", "sport", "technology",
    "the economy", "the environment", "war and conflict", "weather", "work and labour", "world news",
)  # fmt: skip
_NARROW, _BROAD = 0.45, 0.7


def embed_requests(requests: pl.DataFrame, encoder: Encoder) -> pl.DataFrame:
    """Rows of `requests`, from rows that have only what the reader wrote."""
    written = requests.drop(_DERIVED, strict=False).with_columns(pl.col("text").fill_null(""))
    if written.is_empty():
        return written.hstack(REQUESTS.empty().select(_DERIVED))
    distinct = written.select("request", "text").unique(maintain_order=True)
    derived = _describe([read_request(title, text) for title, text in distinct.iter_rows()], encoder)
    return written.join(distinct.hstack(derived), on=["request", "text"], how="left", maintain_order="left")


def _describe(phrasings: list[Phrasing], encoder: Encoder) -> pl.DataFrame:
    queries = pl.Series("query", [phrasing.query for phrasing in phrasings])
    subjects = pl.Series([phrasing.subject for phrasing in phrasings])
    words = _words_of(queries, subjects)
    texts = list(dict.fromkeys([*queries, *subjects, *words["word"], *_SECTIONS]))
    encoded = dict(zip(texts, encoder.encode(texts), strict=True))

    def vectors_of(wanted: pl.Series | tuple[str, ...]) -> Vectors:
        return np.array([encoded[text] for text in wanted], np.float32).reshape(-1, len(encoded[texts[0]]))

    vectors = vectors_of(queries) + vectors_of(subjects)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest_section = np.einsum("qd,sd->qs", vectors, vectors_of(_SECTIONS)).max(axis=1)
    carried = (vectors_of(words["word"]) * vectors[words["row"].to_numpy()]).sum(axis=1).clip(_LEAST_WEIGHT)
    listed = (
        words.with_columns(weight=(pl.col("standing") * pl.Series(carried)).cast(pl.Float32))
        .group_by("row")
        .agg(words="written", terms="term", weights="weight")
    )
    return (
        pl.DataFrame([to_column(vectors), queries])
        .with_columns(breadth=pl.Series(np.interp(nearest_section, [_NARROW, _BROAD], [0, 1])))
        .with_row_index("row")
        .join(listed, on="row", how="left", maintain_order="left")
        .with_columns(pl.col("words", "terms", "weights").fill_null([]))
        .select(_DERIVED)
    )


def _words_of(queries: pl.Series, subjects: pl.Series) -> pl.DataFrame:
    """Each query's distinct terms, with the word as `written` and its `standing`, which is less in the background."""
    spellings = (
        pl.DataFrame({"written": queries.str.extract_all(WORD)})
        .with_row_index("row")
        .explode("written")
        .with_columns(word=pl.col("written").str.to_lowercase())
    )
    in_subject = words_and_stems(subjects).select("row", "term", standing=1.0)
    return (
        words_and_stems(queries)
        .join(spellings, on=["row", "word"], maintain_order="left_right")
        .join(in_subject.unique(), on=["row", "term"], how="left", maintain_order="left")
        .unique(["row", "term"], keep="first", maintain_order=True)
        .with_columns(pl.col("standing").fill_null(_BACKGROUND_WEIGHT))
    )

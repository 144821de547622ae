"""From what a reader wrote to what is searched for."""

from collections.abc import Collection

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import Encoder, Vectors, to_column
from tldr_assets.briefing.matching.phrasing import Phrasing, items_in, parties_in, parts_of, place_in, read_request
from tldr_assets.briefing.matching.sections import SECTIONS
from tldr_assets.briefing.terms import WORD, words_and_stems
from tldr_assets.tables.matching import REQUESTS

_WORDING = ("request", "text")
_DERIVED = ("vector", "model", "query", "words", "terms", "weights", "sides", "is_list", "is_outline", "breadth")
_RELATED_TITLE = 0.2
_EXAMPLES_WEIGHT = 0.7
_LEAST_WEIGHT = 0.02
# The fewest clauses, and terms, that make a request an outline of its subject's aspects.
_OUTLINE_PARTS, _OUTLINE_TERMS = 3, 7

# Cosines to the nearest section's name.
_NARROW, _PART_OF_A_SECTION, _A_SECTION = 0.48, 0.64, 0.78


def embed_requests(requests: pl.DataFrame, encoder: Encoder, known: pl.DataFrame | None = None) -> pl.DataFrame:
    """Rows of `requests`, from rows that have only what the reader wrote. `known` rows aren't worked out again."""
    written = requests.drop(_DERIVED, strict=False).with_columns(pl.col("text").fill_null(""))
    if written.is_empty():
        return written.hstack(REQUESTS.empty().select(_DERIVED))
    described = (REQUESTS.empty() if known is None else known).select(*_WORDING, *_DERIVED).unique(_WORDING)
    fresh = written.select(_WORDING).unique(maintain_order=True).join(described, on=_WORDING, how="anti")
    if fresh.height:
        derived = _describe([read_request(title, text) for title, text in fresh.iter_rows()], encoder)
        described = described.vstack(fresh.hstack(derived).cast(described.schema))
    return written.join(described, on=_WORDING, how="left", maintain_order="left")


def _describe(phrasings: list[Phrasing], encoder: Encoder) -> pl.DataFrame:
    encoded: dict[str, Vectors] = {}

    def vectors_of(texts: Collection[str]) -> Vectors:
        fresh = [text for text in dict.fromkeys(texts) if text not in encoded]
        encoded.update(zip(fresh, encoder.encode(fresh), strict=True))
        return np.array([encoded[text] for text in texts], np.float32).reshape(-1, len(next(iter(encoded.values()))))

    sections = vectors_of(SECTIONS)
    # "Copper" over "Mines and prices" is the very subject; "For Maria" over the same text is just what it is called.
    subjects = [phrasing.subject for phrasing in phrasings]
    kinship = (vectors_of([phrasing.heading for phrasing in phrasings]) * vectors_of(subjects)).sum(axis=1)
    for at in np.flatnonzero(kinship >= _RELATED_TITLE):
        subjects[at] = f"{phrasings[at].heading} {subjects[at]}".strip()
    queries = pl.Series("query", [phrasing.query for phrasing in phrasings])
    words = _words_of(phrasings)

    # What readers say of themselves colours the meaning, but can't outweigh what they ask for.
    vectors = _unit(vectors_of(queries.to_list()) + vectors_of(subjects))
    to_sections = np.einsum("qd,sd->qs", vectors, sections)
    items = [items_in(phrasing.subject) for phrasing in phrasings]
    to_items = np.einsum("id,sd->is", vectors_of([item for listed in items for item in listed]), sections).max(axis=1)
    # Three kinds of disaster aren't all disasters, even under that title: a request is as broad as its broadest item.
    broadest = np.maximum.reduceat(to_items, np.cumsum([0, *map(len, items[:-1])]))
    nearness = np.minimum(broadest, to_sections.max(axis=1))
    # "Football" is near "sport" without being it, and so gets no help from the section's other subjects.
    nearness = np.where(broadest < _A_SECTION, np.minimum(nearness, _PART_OF_A_SECTION), nearness)
    breadth = np.interp(nearness, [_NARROW, _A_SECTION], [0, 1])
    # An article on football is nearer to what the sports pages speak of than to the word "sport".
    examples = vectors_of(SECTIONS.values())[to_sections.argmax(axis=1)]
    pull = np.interp(nearness, [_PART_OF_A_SECTION, _A_SECTION], [0, _EXAMPLES_WEIGHT])
    vectors = _unit(vectors + pull[:, None].astype(np.float32) * examples)
    carried = (vectors_of(words["word"].to_list()) * vectors[words["row"].to_numpy()]).sum(axis=1).clip(_LEAST_WEIGHT)
    listed = (
        words.with_columns(weight=pl.Series(carried, dtype=pl.Float32))
        .group_by("row")
        .agg(words="written", terms="term", weights="weight", sides="side")
    )
    has_aspects = pl.Series([len(parts_of(phrasing.subject)) >= _OUTLINE_PARTS for phrasing in phrasings])
    return (
        pl.DataFrame([to_column(vectors), queries])
        .with_columns(
            model=pl.lit(encoder.identity),
            is_list=pl.Series([len(listed) > 1 for listed in items]),
            breadth=pl.Series(breadth),
        )
        .with_row_index("row")
        .join(listed, on="row", how="left", maintain_order="left")
        .with_columns(pl.col("words", "terms", "weights", "sides").fill_null([]))
        .with_columns(is_outline=pl.lit(has_aspects) & (pl.col("terms").list.len() >= _OUTLINE_TERMS))
        .select(_DERIVED)
    )


def _unit(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / lengths


def _words_of(phrasings: list[Phrasing]) -> pl.DataFrame:
    """Each request's distinct terms, with the word as `written`."""
    wordings = pl.Series([phrasing.wording for phrasing in phrasings])
    spellings = (
        pl.DataFrame({"written": wordings.str.extract_all(WORD)})
        .with_row_index("row")
        .explode("written")
        .with_columns(word=pl.col("written").str.to_lowercase())
    )
    pairs = [parties_in(phrasing.subject) or [phrasing.wording, place_in(phrasing.subject)] for phrasing in phrasings]
    first, second = (
        words_and_stems(pl.Series(side)).select("row", "term").to_struct() for side in zip(*pairs, strict=True)
    )
    word = pl.struct("row", "term")
    side = pl.when(word.is_in(second.implode())).then(2).when(word.is_in(first.implode())).then(1).otherwise(0)
    return (
        words_and_stems(wordings)
        .join(spellings, on=["row", "word"], maintain_order="left_right")
        .unique(["row", "term"], keep="first", maintain_order=True)
        .with_columns(side=pl.when((side == 2).any().over("row")).then(side).otherwise(0).cast(pl.Int8))
    )

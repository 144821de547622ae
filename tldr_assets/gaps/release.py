"""A release's tables. A version holds every pair, so a new ranking is laid over the ones before it."""

from datetime import date

import polars as pl

from tldr_assets.gaps.model import Model
from tldr_assets.settings.gaps import Pair
from tldr_assets.tables.gaps import LANGUAGE, LANGUAGE_PAIR, NORMALIZED_RANK, WIKIPEDIA_ARTICLE
from tldr_assets.tables.table import Table

Frames = dict[Table, pl.DataFrame]

_PAIR = ["source_id", "target_id"]


def pair_tables(pair: Pair, day: date, model: Model, scores: pl.DataFrame, titles: pl.DataFrame) -> Frames:
    """A release of one pair."""
    ids, numbered = {pair.source: 1, pair.target: 2}, {"source_id": 1, "target_id": 2}
    facts = {"dump_date": day, "missing": scores.height, "shared": model.shared, "spearman": round(model.spearman, 4)}
    frames = {
        LANGUAGE: pl.DataFrame({"id": list(ids.values()), "code": list(ids)}),
        LANGUAGE_PAIR: pl.DataFrame([numbered | facts]),
        NORMALIZED_RANK: scores.with_columns(**numbered),
        WIKIPEDIA_ARTICLE: titles.with_columns(language_id=pl.col("wiki").replace_strict(ids)),
    }
    return {table: table.typed(frame) for table, frame in frames.items()}


def laid_over(new: Frames, old: Frames) -> Frames:
    """The new pairs and languages, and those of the old that they don't replace. The old languages keep their ids."""
    ids = dict(old[LANGUAGE].select("code", "id").iter_rows())
    for code in new[LANGUAGE]["code"]:
        ids.setdefault(code, max(ids.values()) + 1)
    renumbered = pl.col("^(source|target|language)_id$").replace({id: ids[code] for id, code in new[LANGUAGE].rows()})
    new = {table: frame.with_columns(renumbered) for table, frame in new.items()}
    merged = {LANGUAGE: pl.DataFrame({"id": list(ids.values()), "code": list(ids)}, LANGUAGE.schema)}
    for table in (LANGUAGE_PAIR, NORMALIZED_RANK):
        merged[table] = pl.concat([new[table], old[table].join(new[LANGUAGE_PAIR], on=_PAIR, how="anti")])
    # An older pair may still rank an article that the newer dump no longer has.
    ranked = merged[NORMALIZED_RANK].select("wikidata_id", language_id="source_id")
    titles, key = new[WIKIPEDIA_ARTICLE], WIKIPEDIA_ARTICLE.key
    replaced = pl.col("language_id").is_in(titles["language_id"].unique().implode())
    gone = old[WIKIPEDIA_ARTICLE].filter(replaced).join(titles, on=key, how="anti").join(ranked, on=key, how="semi")
    return merged | {WIKIPEDIA_ARTICLE: pl.concat([titles, gone, old[WIKIPEDIA_ARTICLE].filter(~replaced)])}

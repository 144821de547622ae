"""Women's share of authors, estimated from given names. No person's estimate leaves this module."""

import polars as pl

from tldr_assets.landscape.research.corpus import CELL, Corpus


def plain_name(name: pl.Expr) -> pl.Expr:
    return name.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase().str.strip_chars()


def measure_gender(corpus: Corpus, authorships: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Rows of `gender_diversity`. `names` has each `name`'s probability of being `female`.

    A country's share is of its own authors, each once, and not of their co-authors abroad.
    """
    settings, female = corpus.settings.gender, pl.col("female")
    known = names.group_by(given=plain_name(pl.col("name"))).agg(female.mean())
    known = known.filter(pl.max_horizontal(female, 1 - female).round(9) >= settings.certainty)
    people = authorships.select(pl.col("name").unique()).with_columns(given=_given_name(pl.col("name")))
    people = people.join(known.with_columns(female > 0.5), on="given").select("name", "female")

    listed = authorships.select("work_id", "name", "countries", person=pl.coalesce("author_id", "name").hash())
    authors = (
        corpus.numbered(listed.join(people, on="name", how="left").drop("name"))
        .explode("countries")
        .select("work", "person", "female", country=pl.col("countries").cast(corpus.countries.schema["country"]))
    )
    on_paper = authors.group_by("work", "country").agg(share=female.mean(), classified=female.count(), authors=pl.len())
    counted = pl.col("weight") * pl.col("share").is_not_null()
    cells = (
        corpus.cells.join(on_paper, on=["work", "country"])
        .with_columns(counted, women=counted * pl.col("share"))
        .group_by(CELL)
        .agg(pl.sum("women", "weight", "classified", "authors"), papers=pl.col("share").count())
    )
    # Many papers by one person would give that person's estimate away.
    crowds = corpus.cells.join(authors.drop_nulls(), on=["work", "country"]).group_by(CELL).agg(pl.n_unique("person"))
    return corpus.labelled(
        cells.join(crowds, on=CELL)
        .filter(pl.col("papers") >= settings.min_papers, pl.col("person") >= settings.min_authors)
        .with_columns(
            female_share=pl.col("women") / pl.col("weight"), coverage=pl.col("classified") / pl.col("authors")
        )
    )


def _given_name(name: pl.Expr) -> pl.Expr:
    """The first word of `Ana Lima` or after the comma of `Lima, Ana`; null for initials, or a name of one word."""
    turned = name.str.replace(r",\s*(?:Jr|Sr|II|III)\.?$", "").str.replace(r"^([^,]+),\s*(.+)$", "$2 $1")
    first = turned.str.extract(r"^([\p{L}\p{M}'-]{2,})\s")
    return plain_name(pl.when(~first.str.contains(r"^\p{Lu}(?:-?\p{Lu}){1,2}$")).then(first))

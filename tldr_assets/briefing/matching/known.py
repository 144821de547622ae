"""Evidence from the reference knowledge: names in a request, joined to names in an article."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from tldr_assets.briefing.matching.window import Floats, Window
from tldr_assets.briefing.names import known_names_in
from tldr_assets.briefing.reference import ReferenceGraph, ReferencePath
from tldr_assets.briefing.terms import count_terms

# In cuts: enough that, for a request which is only a name, one mention of a close neighbour is relevant.
_FULL_EVIDENCE = 3.6
_FIRST_HOP, _LATER_HOP = 0.85, 0.5
# A name with more links than this is a hub, and says less about each of them.
_FEW_LINKS = 4
# Orvo is in Norland, but most news of Norland isn't about Orvo.
_PLACES, _OUT_TO_A_PLACE = ("GPE", "LOC"), 0.3
_FULL_NAME = r"\p{Lu}[\p{L}-]+(?: \p{Lu}[\p{L}-]+)+"


class Connection(NamedTuple):
    strength: float
    path: ReferencePath


def names_asked_for(
    queries: pl.Series, reference: pl.DataFrame, mentions: pl.DataFrame
) -> tuple[list[list[str]], pl.DataFrame, pl.DataFrame]:
    """The reference ids in each query, with `reference` and `mentions` extended by the people that queries name.

    A person asked for by full name is as good as known. Such a person's id is their name.
    """
    named = known_names_in(queries.to_list(), reference) if reference.height else [[] for _ in queries]
    full_names = queries.str.extract_all(_FULL_NAME)
    asked = pl.col("text").is_in(full_names.explode().implode())
    unlisted = asked & (pl.col("type") == "PERSON") & pl.col("reference_id").is_null()
    people = mentions.filter(unlisted).select("type", reference_id="text", name="text").unique()
    if people.is_empty():
        return named, reference, mentions
    found = set(people["name"])
    return (
        [[*keys, *found.intersection(names)] for keys, names in zip(named, full_names.to_list(), strict=True)],
        pl.concat([reference, people], how="diagonal").with_columns(pl.col("aliases", "links").fill_null([])),
        mentions.with_columns(reference_id=pl.when(unlisted).then("text").otherwise("reference_id")),
    )


class KnownNames:
    """The known names that the day's articles mention, and how each is reached from a name in a request."""

    def __init__(
        self, reference: pl.DataFrame, mentions: pl.DataFrame, content: pl.DataFrame, window: Window, hops: int
    ) -> None:
        counted = (
            mentions.drop_nulls("reference_id")
            .join(content.select("content_id").with_row_index("article"), on="content_id")
            .group_by("reference_id", "article")
            .agg(pl.col("count").sum())
        )
        present = window.saturate(counted["count"].to_numpy(), window.today[counted["article"].to_numpy()])
        by_name = counted.with_columns(present=pl.Series(present)).group_by("reference_id").agg("article", "present")
        self._mentioned = {key: list(zip(*lists, strict=True)) for key, *lists in by_name.iter_rows()}
        self._graph, self._hops = ReferenceGraph(reference), hops
        self._connections: dict[str, dict[int, Connection]] = {}

        spellings = reference.select(pl.concat_list("name", "aliases").list.join(" ")).to_series()
        self._terms = dict(zip(reference["reference_id"], count_terms(spellings)["terms"].to_list(), strict=True))
        self._places = set(reference.filter(pl.col("type").is_in(_PLACES))["reference_id"])
        links = reference.select("reference_id", "links").explode("links").drop_nulls("links").unnest("links")
        self._links = Counter(map(self._graph.name, [*links["reference_id"], *links["target_id"]]))

    def evidence(self, named: list[str], terms: list[str], shares: Floats) -> dict[int, Connection]:
        """By article, its strongest connection to a name of the request, in cuts.

        It counts by how much of the request is names: `Norland` asks for any news of it, `Norland's oil` doesn't.
        """
        of_names = np.isin(terms, [term for key in named for term in self._terms[key]])
        # By count too, since a name that is much in the news is no longer a rare word.
        share = float(max(shares[of_names].sum(), of_names.mean())) if terms else 1.0
        return _strongest(
            # Beside other words, a place only says where.
            (article, strength * _FULL_EVIDENCE * share ** (2 if key in self._places else 1.5), path)
            for key in named
            for article, (strength, path) in self._connections_of(key).items()
        )

    def _connections_of(self, origin: str) -> dict[int, Connection]:
        if origin not in self._connections:
            self._connections[origin] = _strongest(
                (article, self._closeness(key, path) * present, path)
                for key, path in self._graph.reach(origin, self._hops).items()
                for article, present in self._mentioned.get(key, ())
            )
        return self._connections[origin]

    def _closeness(self, end: str, path: ReferencePath) -> float:
        if not path.hops:
            return 1.0
        closeness = _FIRST_HOP * _LATER_HOP ** (path.hops - 1)
        for name in sorted({name for step in path.steps for name in (step.source, step.target)} - {path.start}):
            closeness *= min(1, _FEW_LINKS / self._links[name]) ** 0.5
        outward = end in self._places and path.steps[-1].target == path.end
        return closeness * _OUT_TO_A_PLACE if outward else closeness


def _strongest(found: Iterable[tuple[int, float, ReferencePath]]) -> dict[int, Connection]:
    """For each article its greatest strength, with its shortest path: that is the plainest reason to give."""
    best: dict[int, Connection] = {}
    for article, strength, path in sorted(found, key=lambda one: (one[2].hops, -one[1], one[2])):
        so_far = best.get(article, Connection(strength, path))
        best[article] = Connection(max(strength, so_far.strength), so_far.path)
    return best

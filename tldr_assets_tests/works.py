"""Works in OpenAlex's form, and the tables that they give."""

import io

import orjson
import polars as pl

from tldr_assets.landscape.research.corpus import Corpus
from tldr_assets.landscape.research.entities import flatten_works
from tldr_assets.landscape.research.topics import count_topics
from tldr_assets.settings.research import ResearchSettings
from tldr_assets.sources.research.parsing import LAYOUTS, parse_work

NO_THRESHOLDS = {"topic_percentile": 0, "rca_min_papers": 1, "rca_min_total": 1, "diversity_min_tags": 1}


def author(*countries, name="Ana Lima", **fields):
    places = [
        {"id": f"I{int(code, 36)}", "display_name": f"{code} College", "country_code": code} for code in countries
    ]
    return {"author": {"display_name": name}, "institutions": places} | fields


def work(number, authors="FR", topics=(11,), cited=1, year=2020, **fields):
    """Topic 23 lies in subfield 2. `authors` may be their countries, as in "FR FR DE"."""
    above = {"field": {"id": "https://openalex.org/fields/1"}, "domain": {"id": "https://openalex.org/domains/1"}}
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": None,
        "title": f"Paper {number}",
        "publication_year": year,
        "cited_by_count": cited,
        "abstract_inverted_index": {"about": [1], "words": [0, 2]},
        "authorships": [author(code) for code in authors.split()] if isinstance(authors, str) else authors,
        "topics": [
            {"id": f"https://openalex.org/T{topic}", "display_name": f"Topic {topic}"}
            | {
                "subfield": {
                    "id": f"https://openalex.org/subfields/{topic // 10}",
                    "display_name": f"Sub {topic // 10}",
                }
            }
            | above
            for topic in topics
        ],
    } | fields


def measured(works, **settings):
    """The corpus, and every flat table by name."""
    settings = ResearchSettings(**NO_THRESHOLDS | settings)
    lines = b"\n".join(orjson.dumps(parse_work(each)) for each in works)
    landed = pl.read_ndjson(io.BytesIO(lines), schema=LAYOUTS["works"].schema)
    frames = flatten_works(landed, pl.DataFrame(schema=LAYOUTS["institutions"].schema), settings)
    flat = {table.name: frame for table, frame in frames.items()}
    frequency = count_topics(flat["work_topics"], flat["topic_hierarchy"], settings)
    given = (flat[name] for name in ("works", "work_topics", "work_countries", "topic_hierarchy"))
    return Corpus(settings, *given, frequency), flat


def save(path, *works):
    path.write_bytes(b"".join(orjson.dumps(each) + b"\n" for each in works))
    return path

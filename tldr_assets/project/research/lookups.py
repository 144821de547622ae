"""What indicators need from outside the corpus: abstracts' vectors, and a table of given names."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import orjson
import polars as pl

from tldr_assets.briefing.embed import Encoder, to_column
from tldr_assets.digest import digest
from tldr_assets.errors import InputError
from tldr_assets.extras import extra
from tldr_assets.project.folder import Project
from tldr_assets.sources.formats import read_records
from tldr_assets.sources.records import InputFile, Refusal, Shape, field_name
from tldr_assets.stores.formats import read_frame, write_frame

_VECTORS = "models/work_vectors"
_TEXTS_PER_PART = 5000
_FITTED_ON_AT_MOST = 10_000
_NAME_FIELDS = frozenset({"name", "female"})
_NAMES = {"name": pl.String, "female": pl.Float64}


def work_vectors(project: Project, works: pl.DataFrame, ids: pl.Series) -> Iterator[pl.DataFrame]:
    """Those works' vectors, in batches. Each model has a folder of its own, and encodes an abstract only once."""
    encoder = _encoder(project, works)
    folder, model = f"{_VECTORS}/{digest(encoder.identity)}", pl.lit(encoder.identity).alias("model")
    wanted = works.filter(pl.col("work_id").is_in(ids.implode())).select("work_id", "abstract")
    wanted = wanted.with_columns(digest=pl.Series([digest(text) for text in wanted["abstract"]]))
    for name in project.lake.names(folder):
        if (known := read_frame(project.lake, f"{folder}/{name}")) is not None:
            if (found := wanted.select("work_id", "digest").join(known, on="digest")).height:
                yield found.with_columns(model)
            wanted = wanted.join(known, on="digest", how="anti")
    for texts in wanted.unique("digest").sort("digest").iter_slices(_TEXTS_PER_PART):
        fresh = texts.select("digest", to_column(encoder.encode(texts["abstract"].to_list())))
        write_frame(project.lake, f"{folder}/{digest(*texts['digest'])}.parquet", fresh)
        yield wanted.select("work_id", "digest").join(fresh, on="digest").with_columns(model)


def given_names(project: Project) -> pl.DataFrame:
    """Each `name`, and its probability of being `female`."""
    if own := project.settings.research.gender.names:
        return pl.DataFrame(list(_read_names(project.home / own)), _NAMES, orient="row")
    with extra("gender", "Estimating gender from names"):
        # Only its table is read; importing it would load pandas.
        if not ((package := find_spec("nomquamgender")) and package.origin):
            raise ModuleNotFoundError(name="nomquamgender")
    table = orjson.loads(Path(package.origin).with_name("name_data.json").read_bytes())
    return pl.DataFrame({"name": list(table), "female": [entry[2] for entry in table.values()]}, _NAMES)


def _encoder(project: Project, works: pl.DataFrame) -> Encoder:
    """TF-IDF knows only the words that it was fitted on, so here it is fitted on abstracts and not on the news."""
    settings = project.settings.embeddings
    if settings.method != "tfidf":
        return project.encoder
    from tldr_assets.briefing.tfidf import TfidfEncoder, fit_tfidf

    abstracts = works["abstract"].drop_nulls()
    size = min(len(abstracts), _FITTED_ON_AT_MOST)
    name = f"{_VECTORS}/tfidf-{settings.fit}-{settings.dimensions}-{10 ** (len(str(size)) - 1)}.parquet"
    if (fit := read_frame(project.lake, name)) is None:
        write_frame(project.lake, name, fit := fit_tfidf(abstracts.sample(size, seed=0), settings.dimensions))
    return TfidfEncoder(fit)


def _read_names(path: Path) -> Iterator[tuple[str, float]]:
    shape = Shape(_NAME_FIELDS, frozenset({"female"}), _NAME_FIELDS, hint="with the columns name and female")
    for record in read_records(InputFile.at(path), shape):
        if isinstance(record, Refusal):
            raise InputError(str(record))
        fields = {field_name(name): str(value) for name, value in record.fields.items()}
        female = fields.get("female", "").strip().replace(",", ".")
        if not ("name" in fields and female.replace(".", "", 1).isdecimal() and float(female) <= 1):
            raise InputError(f"{path.name}, {record.place}: needs a name, and a probability from 0 to 1 as `female`")
        yield fields["name"], float(female)

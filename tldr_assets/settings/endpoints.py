"""Where a workflow reads and writes, under CLX's keys."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from tldr_assets.settings.intake import AS_TYPED
from tldr_assets.settings.kafka import KafkaAccess, Names, Start
from tldr_assets.settings.section import Many, Section, Text, plain_key

_EXTENSIONS = {"csv": "csv", "tsv": "csv", "json": "json", "jsonl": "json", "ndjson": "json"}
_EXTENSIONS |= {"parquet": "parquet", "orc": "orc"}

Format = Annotated[
    Literal["csv", "json", "parquet", "orc"], BeforeValidator(lambda name: _EXTENSIONS.get(str(name).lower(), name))
]
Location = Annotated[Text, BeforeValidator(lambda path: os.fspath(path) if isinstance(path, os.PathLike) else path)]
Delimiter = Annotated[Text, BeforeValidator(lambda mark: "\t" if mark in ("\\t", "tab") else mark)]
Character = Annotated[Delimiter, Field(max_length=1)]


def _header(given: Any) -> Any:
    spelt = str(given).lower()
    return {"none": None, "null": None, "false": None, "no": None, "true": 0, "yes": 0}.get(spelt, spelt)


def _type_names(given: Any) -> Any:
    """In Python, people write `str` or `pl.Int64` as readily as "str"."""
    if isinstance(given, dict):
        return {column: _type_names(each) for column, each in given.items()}
    if isinstance(given, list | tuple):
        return [_type_names(each) for each in given]
    return given and getattr(given, "__name__", str(given))


def format_of(path: str) -> str | None:
    return _EXTENSIONS.get(path.lower().removesuffix(".gz").rpartition(".")[2])


class _Files(Section):
    # A tab or a space can be the delimiter.
    model_config = ConfigDict(str_strip_whitespace=False)

    delimiter: Character | None = None
    sep: Character | None = None


class FileSource(_Files):
    type: Annotated[Literal["fs", "dask_fs"], BeforeValidator(plain_key)]
    input_path: Location
    input_format: Format | None = None
    column_names: Names = Field(default=(), alias="schema")
    names: Names = ()
    required_cols: Names = ()
    usecols: Names = ()
    columns: Names = ()
    dtype: Annotated[str | tuple[str, ...] | dict[str, str] | None, BeforeValidator(_type_names)] = None
    header: Annotated[Annotated[int, Field(ge=0)] | Literal["infer"] | None, BeforeValidator(_header)] = "infer"
    skiprows: int = Field(default=0, ge=0)
    nrows: int | None = Field(default=None, ge=0)
    na_values: Many[str] = ()
    decimal: Literal[".", ","] | None = None
    lines: bool | None = None  # the file itself shows this
    orient: Literal["records"] = "records"
    engine: str | None = None
    memory_limit: Text = "2GB"
    dead_letter_path: Location | None = None

    @property
    def given_names(self) -> tuple[str, ...]:
        return self.column_names or self.names

    @property
    def kept(self) -> tuple[str, ...]:
        return self.required_cols or self.usecols or self.columns


class FileDestination(_Files):
    type: Annotated[Literal["fs"], AS_TYPED]
    output_path: Location
    output_format: Format | None = None
    header: bool = True
    index: bool = False  # frames here have none
    columns: Names = ()
    lines: bool = True
    orient: Literal["records"] = "records"
    compression: Annotated[Literal["snappy", "zstd", "lz4", "gzip", "none"], AS_TYPED] = "snappy"
    escape_formulas: bool = True

    @model_validator(mode="after")
    def _has_format(self) -> Self:
        if not (self.output_format or format_of(self.output_path)):
            raise ValueError("needs output_format: csv, json, parquet or orc")
        return self


class _Topics(KafkaAccess):
    model_config = ConfigDict(str_strip_whitespace=False, coerce_numbers_to_str=True)

    type: Annotated[Literal["kafka"], AS_TYPED]
    kafka_brokers: Names = Field(min_length=1)
    batch_size: int = Field(default=50_000, ge=1)


class KafkaSource(_Topics):
    group_id: Text
    consumer_kafka_topics: Names = Field(min_length=1)
    time_window: float = Field(default=30, gt=0)
    start_at: Start = "earliest"
    input_format: Annotated[Literal["text", "json"], AS_TYPED] = "text"
    dead_letter_path: Location | None = None


class KafkaDestination(_Topics):
    publisher_kafka_topic: Text
    output_delimiter: Delimiter = ","
    output_format: Annotated[Literal["delimited", "json"], AS_TYPED] = "delimited"
    key_column: Text | None = None


Source = FileSource | KafkaSource
Destination = FileDestination | KafkaDestination

SOURCES: dict[str, type[Source]] = {"fs": FileSource, "dask_fs": FileSource, "kafka": KafkaSource}
DESTINATIONS: dict[str, type[Destination]] = {"fs": FileDestination, "kafka": KafkaDestination}


def type_of(given: Any) -> str:
    keys = {plain_key(str(key)): value for key, value in given.items()} if isinstance(given, dict) else {}
    return str(keys.get("type", "")).strip().lower()

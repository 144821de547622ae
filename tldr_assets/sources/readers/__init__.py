"""Files as streams of records with their places. A new format is one function and one line in READERS."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from tldr_assets.errors import InputError
from tldr_assets.sources.readers.delimited import read_delimited
from tldr_assets.sources.readers.json_text import read_json, read_json_lines
from tldr_assets.sources.readers.parquet import read_parquet
from tldr_assets.sources.records import InputFile, Record, Refusal, Shape

# A reader yields a Refusal for a bad record, and raises InputError when it can't go on.
READERS: dict[str, Callable[[InputFile, Shape], Iterator[Record | Refusal]]] = {
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json,
    ".csv": read_delimited,
    ".parquet": read_parquet,
}


def read_records(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    """Every record in the file's order, with a refusal in the place of each that can't be read."""
    try:
        if not (reader := READERS.get(PurePosixPath(file.origin).suffix.lower())):
            file.open().close()  # if it can't even be opened, that is the cause to name
            raise InputError(f"is not a kind of file that can be read ({', '.join(READERS)})")
        yield from reader(file, shape)
    except InputError as error:
        yield Refusal(file.origin, "", str(error))
    except UnicodeError:
        yield Refusal(file.origin, "", "is not readable as text; save it as UTF-8")
    except OSError as error:
        yield Refusal(file.origin, "", f"can't be read: {error.strerror or error}")

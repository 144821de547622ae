"""Files as streams of records with their places. A new format is one function and one line in READERS."""

import gzip
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

from tldr_assets.errors import InputError, MissingExtraError
from tldr_assets.sources.opentldr.records import read_opentldr
from tldr_assets.sources.readers.delimited import read_delimited
from tldr_assets.sources.readers.documents import read_html, read_markdown, read_pdf, read_plain_text
from tldr_assets.sources.readers.json_text import read_json, read_json_lines
from tldr_assets.sources.readers.orc import read_orc
from tldr_assets.sources.readers.parquet import read_parquet
from tldr_assets.sources.readers.workbook import read_workbook
from tldr_assets.sources.records import InputFile, Record, Refusal, Shape

# A reader yields a Refusal for a bad record, and raises InputError when it can't go on.
READERS: dict[str, Callable[[InputFile, Shape], Iterator[Record | Refusal]]] = {
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".xlsx": read_workbook,
    ".parquet": read_parquet,
    ".orc": read_orc,
    ".txt": read_plain_text,
    ".text": read_plain_text,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".html": read_html,
    ".htm": read_html,
    ".pdf": read_pdf,
}
# These are read from their ends and out of order, so gzip is undone on disk first.
_NOT_STREAMED = (".xlsx", ".parquet", ".orc", ".pdf")
_MAX_UNPACKED_BYTES = 1_000_000_000


def extension_of(origin: str) -> str:
    """That of the format inside, if the file is gzipped."""
    return PurePosixPath(origin.lower().removesuffix(".gz")).suffix


def read_records(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    """Every record in the file's order, with a refusal in the place of each that can't be read."""

    def read(plain: InputFile, extension: str) -> Iterator[Record | Refusal]:
        if records := read_opentldr(plain, extension):
            return records
        if reader := READERS.get(extension):
            return reader(plain, shape)
        with file.open():  # if it can't even be opened, that is the cause to name
            raise InputError(f"is not a kind of file that can be read ({', '.join(READERS)}, or one of them gzipped)")

    return _guarded(file, read)


def read_opentldr_records(file: InputFile) -> Iterator[Record | Refusal]:
    """Likewise, but none if the file is not in one of OpenTLDR's formats."""
    return _guarded(file, lambda plain, extension: read_opentldr(plain, extension) or iter(()))


def _guarded(
    file: InputFile, read: Callable[[InputFile, str], Iterator[Record | Refusal]]
) -> Iterator[Record | Refusal]:
    extension = extension_of(file.origin)
    try:
        with _unpacked(file, extension) as plain:
            yield from read(plain, extension)
    except (InputError, MissingExtraError) as error:
        yield Refusal(file.origin, "", str(error))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Refusal(file.origin, "", "is not readable as gzip: it is cut short, damaged or not compressed")
    except OSError as error:
        yield Refusal(file.origin, "", f"can't be read: {error.strerror or error}")


@contextmanager
def _gunzipped(file: InputFile) -> Iterator[IO[bytes]]:
    with file.open() as packed, gzip.open(packed) as stream:
        yield cast(IO[bytes], stream)


@contextmanager
def _unpacked(file: InputFile, extension: str) -> Iterator[InputFile]:
    plain = file._replace(open=lambda: _gunzipped(file))
    if not file.origin.lower().endswith(".gz"):
        yield file
    elif extension not in _NOT_STREAMED:
        yield plain
    else:
        with tempfile.TemporaryDirectory() as scratch:
            with plain.open() as stream, (path := Path(scratch, "unpacked")).open("wb") as copy:
                while copy.write(stream.read(1 << 20)):
                    if copy.tell() > _MAX_UNPACKED_BYTES:
                        raise InputError(f"is over the limit of 1 GB for a gzipped {extension} file; unpack it")
            yield file._replace(open=lambda: path.open("rb"))

"""ORC, a stripe at a time."""

from collections.abc import Iterator

from tldr_assets.extras import extra
from tldr_assets.sources.records import InputFile, Record, Refusal, Shape, checked, unreadable_as


def read_orc(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    with extra("orc", "Reading ORC"):
        import pyarrow
        import pyarrow.orc

    with file.open() as stream:
        try:
            table = pyarrow.orc.ORCFile(stream)
            stripes = map(table.read_stripe, range(table.nstripes))
            slices = (stripe.slice(start, 1000) for stripe in stripes for start in range(0, len(stripe), 1000))
            for number, row in enumerate((row for rows in slices for row in rows.to_pylist()), 1):
                yield checked(file.origin, f"row {number}", row, "")
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise unreadable_as("ORC", error) from error

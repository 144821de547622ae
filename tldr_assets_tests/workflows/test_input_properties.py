import csv
import gzip
import io
import json
from contextlib import suppress
from types import SimpleNamespace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.errors import InputError
from tldr_assets.settings.endpoints import FileSource
from tldr_assets.workflows.column_types import with_types
from tldr_assets.workflows.file_input import list_files, read_together
from tldr_assets.workflows.messages import to_frame
from tldr_assets_tests.damage import JSON_VALUES, PROSE, damaged
from tldr_assets_tests.workflows.test_files import CLEAN, PEOPLE, WRITE

ROWS = st.lists(
    st.tuples(PROSE, st.none() | st.integers(-(2**63), 2**63 - 1), st.none() | st.booleans(), st.none() | PROSE),
    min_size=1,
    max_size=6,
)
NAMES = ["name", "count", "open", "note"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("input")

    def read(name, data, **keys):
        (folder / name).write_bytes(data)
        source = FileSource(type="fs", input_path=name, **keys)
        return read_together(list_files(source, folder), source)

    return read


def as_messages(values):
    return [
        SimpleNamespace(
            topic=lambda: "t", partition=lambda: 0, offset=lambda at=at: at, value=lambda value=value: value
        )
        for at, value in enumerate(values)
    ]


@given(
    ROWS,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "\n", "Staff list\n\n"]),
)
def test_any_table_comes_back_with_its_types_however_it_is_saved(read, rows, separator, end, quoting, encoding, above):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end, quoting=quoting).writerows(
        [NAMES, *rows]
    )
    frame, dead = read("in.csv", (above + text.getvalue()).encode(encoding))
    assert (frame.columns, frame.rows(), dead) == (NAMES, rows, [])


@given(damaged('Ben,"Oake, ""B""",40'))
def test_damage_to_one_row_costs_no_other(read, line):
    frame, _ = read("in.csv", f"name,note,age\nAda,a,31\nBo,b,7\n{line}\nCy,c,5\n".encode())
    assert frame["name"].gather([0, 1, -1]).to_list() == ["Ada", "Bo", "Cy"]


@pytest.mark.parametrize("name", ["in.csv", "in.csv.gz", "in.json", "in.jsonl", "in.parquet", "in.orc"])
@given(st.data())
def test_a_damaged_file_gives_a_frame_or_is_named(read, name, data):
    whole = {"in.json": PEOPLE.write_json(), "in.jsonl": PEOPLE.write_ndjson()}.get(name, CLEAN).encode()
    if name.endswith(("parquet", "orc")):
        WRITE[name[3:]](PEOPLE, buffer := io.BytesIO())
        whole = buffer.getvalue()
    try:
        read(name, data.draw(damaged(gzip.compress(whole, mtime=0) if name.endswith(".gz") else whole)))
    except InputError as error:
        assert name in str(error)


def kept(given, got):
    """Whether the value is still there, if only as text. Objects gain their neighbours' fields, as nulls."""
    if isinstance(got, str) and not isinstance(given, str):
        with suppress(ValueError):
            return kept(given, json.loads(got))
    if isinstance(given, dict):
        return isinstance(got, dict) and all(kept(value, got.get(name)) for name, value in given.items())
    if isinstance(given, list):
        return isinstance(got, list) and len(given) == len(got) and all(map(kept, given, got))
    if isinstance(got, list):  # among lists
        return kept([given], got) or given is None
    if {type(given), type(got)} == {int, float}:  # among fractions
        return float(given) == float(got)
    return given == got or given == "\ud83d" or given != given


@pytest.mark.parametrize("name", ["in.jsonl", "in.json", "a topic"])
@given(st.lists(JSON_VALUES, min_size=1, max_size=3))
def test_a_field_of_mixed_kinds_loses_no_value(read, name, values):
    lines = [json.dumps({"n": at, "value": value}) for at, value in enumerate(values)]
    if name == "a topic":
        frame, dead = to_frame(as_messages(line.encode() for line in lines), "json")
    else:
        frame, dead = read(name, ("\n".join(lines) if name == "in.jsonl" else f"[{','.join(lines)}]").encode())
    assert not dead and kept(values, frame["value"].to_list())


@given(
    st.lists(st.none() | damaged(b'{"name": "Ada", "tags": ["a"], "n": 1.5}'), max_size=4),
    st.sampled_from(["json", "text"]),
)
def test_every_message_is_a_row_or_a_dead_letter(values, kind):
    frame, dead = to_frame(as_messages([b'{"n": 1}', *values]), kind)
    assert frame.height + len(dead) == 1 + len(values)
    assert all(letter.value in values and letter.cause for letter in dead)


@given(
    st.lists(
        st.text("0123456789", min_size=1, max_size=22)
        | st.text("019.-+e ", min_size=1, max_size=5)
        | st.sampled_from(["nan", "Inf", "1e999"]),
        min_size=1,
        max_size=3,
    )
)
def test_a_column_becomes_numbers_only_if_nothing_is_lost(cells):
    column = with_types(pl.DataFrame({"a": cells}), {}, guess=True, comma=False)["a"]
    for cell, value in zip(cells, column, strict=True):
        if column.dtype != pl.String:
            assert str(value) == cell.strip() or value == float(cell)
            assert not cell.isdecimal() or str(int(value)) == cell

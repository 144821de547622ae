import gzip
import json
from datetime import date
from pathlib import Path

import polars as pl
import pyarrow.orc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tldr_assets import InputError, SettingsError, TldrError, Workflow

PEOPLE = pl.DataFrame({"name": ["Åsa", 'Ben, "B"\nOake'], "age": [31, None], "zip": ["01067", "10115"], "x": [1.5, 2]})
CLEAN = PEOPLE.write_csv()
WRITE = {
    "csv": pl.DataFrame.write_csv,
    "json": pl.DataFrame.write_ndjson,
    "parquet": pl.DataFrame.write_parquet,
    "orc": lambda frame, path: pyarrow.orc.write_table(frame.to_arrow(compat_level=pl.CompatLevel.oldest()), path),
}
READ = {
    "csv": lambda path: pl.read_csv(path, schema=PEOPLE.schema),
    "json": pl.read_ndjson,
    "parquet": pl.read_parquet,
    "orc": lambda path: pl.DataFrame(pyarrow.orc.read_table(path)),
}
TO_PARQUET = {"type": "fs", "output_format": "parquet", "output_path": "out"}


def read(data, name="in.csv", kind=Workflow, **keys):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    kind("job", {"type": "fs", "input_path": name} | keys, TO_PARQUET).run_workflow()
    return pl.read_parquet("out")


@pytest.mark.parametrize("type_", ["fs", "dask_fs"])
@pytest.mark.parametrize(("into", "out"), [("csv", "json"), ("json", "orc"), ("orc", "parquet"), ("parquet", "csv")])
def test_every_format_is_read_and_written(configured, type_, into, out):
    WRITE[into](PEOPLE, "in")
    Path("out").write_text("from the last run")
    source = {"type": type_, "input_format": into, "input_path": "in"}
    outcome = configured(source, {"type": "fs", "output_format": out, "output_path": "out"}).run_workflow()
    assert outcome[:3] == (2, 2, 0)
    assert_frame_equal(READ[out]("out"), PEOPLE)


@pytest.mark.parametrize("type_", ["fs", "dask_fs"])
@pytest.mark.parametrize(("header", "top"), [(0, "a b c\n"), (None, ""), (1, "x y z\na b c\n")])
def test_clxs_documented_keys_work(configured, type_, header, top):
    Path("in").write_text(f"{top}Ada 7 31\nBen 8 40\n")
    source = {
        "type": type_,
        "input_format": "csv",
        "input_path": "in",
        "schema": ["name", "code", "age"],
        "delimiter": " ",
        "required_cols": ["age", "code"],
        "dtype": ["str", "str", "float64"],
        "header": header,
    }
    destination = {"type": "fs", "output_format": "csv", "output_path": "out", "index": False, "sep": "\t"}
    configured(source, destination).run_workflow()
    assert Path("out").read_text() == "age\tcode\n31.0\t7\n40.0\t8\n"


def test_a_null_header_keeps_the_first_row(configured):
    Path("in.csv").write_text("a,b\nc,d\n")
    configured({"type": "fs", "input_path": "in.csv", "header": None}, TO_PARQUET).run_workflow()
    assert pl.read_parquet("out").to_dict(as_series=False) == {"0": ["a", "c"], "1": ["b", "d"]}


def test_cudfs_usual_keys_work():
    keys = {"names": ["d", "n", "z"], "usecols": ["d", "n"], "skiprows": 1, "nrows": 2, "na_values": "?", "sep": "|"}
    rows = read("x|y\n2026-03-01|1,5|a\n?|2|b\n?|3|c\n", **keys, decimal=",", dtype={"d": "date", "n": float})
    assert rows.rows() == [(date(2026, 3, 1), 1.5), (None, 2)]


@pytest.mark.parametrize(
    "data",
    [
        PEOPLE.write_csv(separator=";", decimal_comma=True),
        PEOPLE.write_csv(separator="\t").encode("utf-16"),
        PEOPLE.write_csv(line_terminator="\r\n").encode("utf-8-sig"),
        f"Staff list\n\n{CLEAN}\n,,,\n",
        f"Staff list,,,\n{CLEAN}",
        CLEAN.replace("name,age,zip,x", "name, age, zip, x").replace("31,01067,", " 31, 01067, "),
        CLEAN.replace("1.5\n", "1.5\nname,age,zip,x\n"),
    ],
)
def test_a_csv_as_people_save_it_reads_as_a_clean_one(data):
    assert_frame_equal(read(data), PEOPLE)


def test_gzipped_files_and_json_documents_are_read():
    assert_frame_equal(read(gzip.compress(CLEAN.encode()), "in.csv.gz"), PEOPLE)
    assert_frame_equal(read(PEOPLE.write_json(), "in.json"), PEOPLE)
    wrapped = json.dumps({"items": PEOPLE.to_dicts()}, indent=2)
    assert_frame_equal(read(wrapped, "in.json", required_cols=PEOPLE.columns), PEOPLE)


def test_a_typeset_minus_is_a_minus():
    assert read("a,b\n\N{MINUS SIGN}1.5,x\n2,y\n")["a"].to_list() == [-1.5, 2]


def test_line_breaks_in_cells_hide_neither_the_separator_nor_the_header():
    assert read('Staff\n\n"full\nname";note\nAda;"a,\nb,\nc,\nd"\n').to_dicts() == [
        {"full\nname": "Ada", "note": "a,\nb,\nc,\nd"}
    ]


def test_what_only_looks_like_a_number_stays_text():
    rows = "".join(f"{n},{n},{n},{n},NA\n" for n in range(1, 500))
    frame = read(f"zip,phone,id,x,country\n{rows}007,+4930,123456789012345678901,0.5,NA\n")
    assert frame.row(-1) == ("007", "+4930", "123456789012345678901", 0.5, "NA")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("in.csv", "a,b\n1,x\n2,y,z\n3,w\n", "has 3 cells"),
        ("in.jsonl", '{"a":1}\n\n{"a":\n{"a":3}\n', "not valid JSON"),
    ],
)
def test_a_bad_row_is_set_aside_with_its_cause(name, data, cause):
    assert read(data, name)["a"].to_list() == [1, 3]
    (letter,) = pl.read_ndjson("dead_letters/job/*.jsonl").to_dicts()
    assert (letter["place"], letter["value"].strip()) == ("line 3", data.splitlines()[2])
    assert cause in letter["cause"]


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("in.csv", {"required_cols": ["nmae"]}, "in.csv has no column nmae; did you mean name"),
        ("in.csv", {"dtype": {"name": "int"}}, "in.csv has 'Åsa' in name, which is not Int64"),
        ("in.csv", {"schema": ["a", "b"]}, "has 4 columns when split at ',', but `schema` names 2"),
        ("in.parquet", {}, "in.parquet is not readable as parquet"),
        ("in.orc", {}, "in.orc is not readable as orc"),
        ("in.csv", {"input_path": "none*.csv"}, "There is no file at none"),
    ],
)
def test_a_file_that_cant_be_read_is_named_and_the_old_output_stays(name, keys, message):
    Path("out").write_text("old")
    with pytest.raises(InputError, match=message):
        read(CLEAN, name, **keys)
    assert Path("out").read_text() == "old"


def test_a_header_in_two_rows_is_asked_about():
    with pytest.raises(InputError, match="set `header` to 0 or 1"):
        read(f"Person,,Place,\n{CLEAN}")
    assert_frame_equal(read(f"Person,,Place,\n{CLEAN}", header=1), PEOPLE)


def test_a_row_broken_by_a_bare_line_end_isnt_taken_for_two():
    assert read("a,b,c\n1,two\nlines,2\n3,x,\n").rows() == [(3, "x", None)]


def test_the_input_is_never_overwritten():
    with pytest.raises(SettingsError, match="is among the input"):
        read(CLEAN, "out", input_format="csv")


def test_csv_output_is_inert_in_a_spreadsheet():
    Path("in.jsonl").write_text('{"a": "=1+1", "n": -1, "tags": ["x"]}')
    Workflow("job", {"type": "fs", "input_path": "in.jsonl"}, {"type": "fs", "output_path": "o.csv"}).run_workflow()
    assert Path("o.csv").read_text() == 'a,n,tags\n\'=1+1,-1,"[""x""]"\n'


def test_a_clx_subclass_ports_with_one_line():
    class Enrich(Workflow):
        @Workflow.benchmark
        def workflow(self, dataframe):
            dataframe["enriched"] = "enriched output"
            return dataframe

    class Ported(Enrich):
        frame_type = "pandas"

    with pytest.raises(TldrError, match=r'job failed.* put `frame_type = "pandas"` in the class'):
        read(CLEAN, kind=Enrich)
    assert read(CLEAN, kind=Ported)["name", "enriched"].row(0) == ("Åsa", "enriched output")


def test_dask_settles_types_across_files_and_pieces():
    sizes = []

    class Noting(Workflow):
        def workflow(self, frame):
            sizes.append(frame.height)
            return frame

    Path("a.csv").write_text("n,code,note\n" + "".join(f"{n},{n},\n" for n in range(1, 400)))
    Path("b.csv").write_text('n,code,note\n0.5,A7,"two\nlines"\n')
    Noting("job", {"type": "dask_fs", "input_path": "*.csv", "memory_limit": "32kB"}, TO_PARQUET).run_workflow()
    pieces = pl.read_parquet("out")
    assert len(sizes) > 3
    assert (pieces.height, pieces.row(0), pieces.row(-1)) == (400, (1, "1", None), (0.5, "A7", "two\nlines"))
    Workflow("job", {"type": "fs", "input_path": "*.csv"}, TO_PARQUET).run_workflow()
    assert_frame_equal(pl.read_parquet("out"), pieces)


def test_a_dask_frame_spans_the_whole_input():
    class Totals(Workflow):
        frame_type = "dask"

        def workflow(self, frame):
            return frame.groupby("kind").n.sum()

    Path("a.csv").write_text("kind,n\n" + "a,1\nb,2\n" * 300)
    Totals("job", {"type": "dask_fs", "input_path": "*.csv", "memory_limit": "32kB"}, TO_PARQUET).run_workflow()
    assert sorted(pl.read_parquet("out").rows()) == [("a", 300), ("b", 600)]


@settings(max_examples=15)
@given(st.lists(st.text('a,"\n é', max_size=12), min_size=1, max_size=30))
def test_cutting_a_file_into_pieces_changes_no_row(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("pieces")
    frame = pl.DataFrame({"n": range(len(texts)), "text": [f"x{text}x" for text in texts]})
    frame.write_csv(folder / "in.csv")
    source = {"type": "dask_fs", "input_path": folder / "in.csv", "memory_limit": "2kB"}
    Workflow("job", source, TO_PARQUET | {"output_path": folder / "out"}).run_workflow()
    assert_frame_equal(pl.read_parquet(folder / "out"), frame)

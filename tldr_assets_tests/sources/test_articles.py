import csv
import io
import json
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.settings.intake import IntakeSettings
from tldr_assets.sources.articles import Article, read_articles
from tldr_assets.sources.records import MAX_RECORD_CHARS, InputFile, Refusal

ROWS = [
    {"id": 1, "title": "Café owners protest", "text": "Prices rose 4%; “enough”, one said.", "date": "2026-03-04"},
    {"id": 2, "title": 'Port "reopens"', "text": "It reopened.\nThat cost £5m.", "date": "2026-03-05"},
]


def read(name, data, zone="UTC", **settings):
    data = data.encode() if isinstance(data, str) else data
    file = InputFile(name, lambda: io.BytesIO(data))
    return list(read_articles(file, IntakeSettings(**settings), ZoneInfo(zone), date(2026, 3, 10)))


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def table(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def parquet():
    data = io.BytesIO()
    pl.DataFrame(ROWS).with_columns(pl.col("date").str.to_date()).write_parquet(data)
    return data.getvalue()


def outline(entries):
    return [each.place if isinstance(each, Refusal) else each.title for each in entries]


SAVED = {
    "array.json": json.dumps(ROWS, indent=2),
    "wrapper.json": json.dumps({"title": "Export", "tags": [{"id": 1}], "data": {"articles": ROWS}, "total": 2}),
    "lines.json": lines(*ROWS),
    "array.jsonl": json.dumps(ROWS, indent=2),
    "marked.JSONL": ("\r\n" + lines(*ROWS, {}).replace("\n", "\r\n")).encode("utf-8-sig"),
    "commas.csv": table(),
    "windows.csv": table(delimiter=";").encode("cp1252"),
    "unicode.csv": table(delimiter="\t").encode("utf-16"),
    "titled.csv": "Title\nExported, with love\n\n"
    + table(delimiter="|", lineterminator="\r", quoting=csv.QUOTE_ALL)
    + "|||\n",
    "synonyms.csv": table().replace("id,title,text,date", "GUID, Headline ,BODY,Published At"),
    "typed.parquet": parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_a_file_is_saved_it_gives_the_same_articles(name):
    got = [(each.external_id, each.title, each.text, str(each.day), each.metadata) for each in read(name, SAVED[name])]
    assert got == [(str(row["id"]), row["title"], row["text"], row["date"], "{}") for row in ROWS]


def test_a_single_object_is_one_article_whatever_lists_it_holds():
    record = {"related": [{"title": "Other"}], "title": "Own", "text": "Body", "source": {"name": "AP"}, "tags": "a, b"}
    [article] = read("one.json", json.dumps(record))
    assert (article.title, article.source, article.source_topics) == ("Own", "AP", ("a", "b"))
    assert json.loads(article.metadata) == {"related": [{"title": "Other"}]}


def test_the_source_is_the_links_host_or_else_the_files_name():
    got = read("in/wire.jsonl", lines({"title": "A", "link": "https://www.Example.org/a"}, {"title": "B"}))
    assert [each.source for each in got] == ["example.org", "wire"]


def test_a_wrapper_larger_than_the_window_streams():
    rows = [{"title": str(number), "text": "x" * 1_000_000} for number in range(20)]
    assert outline(read("big.json", json.dumps({"ok": True, "items": rows}))) == [row["title"] for row in rows]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"title": "cut', "not valid JSON"),
        (b"[1, 2]", "not an object"),
        (b'{"id": 7}', "neither a title nor a text"),
        (b'{"title": "caf\xe9"}', "encoding"),
        (b'{"title": "x", "date": "soonish"}', "date that can't be read, 'soonish'"),
        (b'{"title": "x", "date": "4 March 2026 10:00 XYZ"}', "unknown time zone"),
        (b'{"text": "' + b"x" * 2_000_001 + b'"}', "2 MB"),
        (b'{"text": "' + b"x" * 2 * MAX_RECORD_CHARS + b'"}', "2 MB"),
        (b'{"title": "x", "a": ' + b"[" * 200 + b"]" * 200 + b"}", "200 levels"),
        (b'{"title": "x", "a": ' + b"[" * 9000 + b"]" * 9000 + b"}", "200 levels"),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_a_bad_record_is_named_and_kept_and_the_rest_go_on(name, line, cause):
    parts = ['{"title": "Zürich"}'.encode(), line, '{"title": "Malmö"}'.encode()]
    if name == "a.json" and line.endswith(b"cut"):
        parts[1] += b"\n}"
    first, refusal, last = read(name, b"\n".join(parts) if name == "a.jsonl" else b"[" + b",\n".join(parts) + b"]")
    assert (first.title, last.title) == ("Zürich", "Malmö")
    assert "line 2" in refusal.place
    assert cause in refusal.cause
    assert refusal.raw


def test_a_json_file_cut_short_gives_what_it_has():
    assert outline(read("a.json", '{"items": [{"title": "A"}, {"title": "B'))[:2] == ["A", "item 2 (line 1)"]


def test_a_row_split_by_a_bare_line_break_is_refused_but_a_short_one_is_read():
    text = "title,text,date\nA,first half\n\nsecond half,2026-03-01\nB,b,2026-03-01\nC,c\n"
    assert outline(read("a.csv", text)) == ["line 2", "B", "C"]


def test_broken_csv_rows_swallow_no_others():
    text = 'title,text\nA,a\nB,"never closed\nC,c\nD,too,many\n"E" he said,e\nF,"f, quoted"\n'
    assert outline(read("a.csv", text)) == ["A", "line 3", "C", "line 5", "E he said", "F"]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.docx", "not a kind of file"), ("a.parquet", "Parquet"), ("a.csv", "no header row")]
)
def test_an_unreadable_file_is_refused_whole(name, cause):
    [refusal] = read(name, "some,other\nthing,here\n")
    assert str(refusal).startswith(f"{name}: ")
    assert cause in refusal.cause


def test_utf8_is_never_taken_for_another_encoding():
    assert outline(read("a.jsonl", lines({"title": "Tugo 👩‍💻 ✅"}))) == ["Tugo 👩‍💻 ✅"]


def test_an_encoding_that_shows_late_in_a_file_is_still_found():
    text = "title,text\n" + "A,plain words here\n" * 20_000 + "Café,It cost £5m – “too much”\n"
    assert read("a.csv", text.encode("cp1252"))[-1].title == "Café"


def test_long_numeric_ids_keep_every_digit():
    assert read("a.jsonl", lines({"id": 10**22 + 1, "title": "A"}))[0].external_id == str(10**22 + 1)


@given(st.sampled_from(["a.json", "a.jsonl", "a.csv"]), st.data())
def test_no_damage_to_a_file_raises(name, data):
    whole = {"a.json": SAVED["wrapper.json"], "a.jsonl": lines(*ROWS), "a.csv": table()}[name].encode()
    at = data.draw(st.integers(0, len(whole)))
    damaged = whole[:at] + data.draw(st.binary(max_size=4)) + whole[at + data.draw(st.integers(0, 40)) :]
    assert all(isinstance(each, Article) or each.cause for each in read(name, damaged))


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-10T00:30:00+09:00",
        "2026-3-9 16:30",
        "Mon, 09 Mar 2026 10:30:00 EST",
        "March 9th, 2026 at 4:30 pm",
        "Mon Mar 09 2026 17:30:00 GMT+0200 (Eastern European Time)",
        "2026年3月9日 16:30",
        "20260309163000",
        1773070200,
        1773070200000,
        46090.6875,
    ],
)
def test_dates_in_any_spelling_name_the_same_instant(spelling):
    [article] = read("a.jsonl", lines({"title": "A", "date": spelling}), zone="Europe/Berlin")
    assert (article.published_at, article.day) == (datetime(2026, 3, 9, 15, 30, tzinfo=UTC), date(2026, 3, 9))


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_a_bare_date_stays_on_its_day(zone):
    assert read("a.csv", "title,date\nA,2026-03-04", zone=zone)[0].day == date(2026, 3, 4)


@pytest.mark.parametrize(
    ("other", "setting", "day"),
    [("13/01/2026", None, "2026-02-01"), ("1/13/26", "day-first", "2026-01-02"), ("", "day-first", "2026-02-01")],
)
def test_the_file_settles_the_date_order_before_the_setting_does(other, setting, day):
    assert str(read("a.csv", f"title,date\nA,01/02/2026\nB,{other}", date_order=setting)[0].day) == day


@pytest.mark.parametrize("others", ["", "B,13/01/2026\nC,01/13/2026"])
def test_an_unsettled_date_order_names_the_setting(others):
    assert "`date_order` under `intake`" in read("a.csv", f"title,date\nA,01/02/2026\n{others}")[0].cause


@pytest.mark.parametrize(
    ("spelling", "note"),
    [
        ("2031-01-05", "dated 2031-01-05, in the future"),
        ("1970-01-01T00:00:00Z", "dated 1970-01-01, a placeholder"),
        ("March 2025", "dated March 2025, which names no day"),
        ("N/A", None),
    ],
)
@pytest.mark.parametrize(("folder", "day"), [("in", date(2026, 3, 10)), ("2026/02/07/content", date(2026, 2, 7))])
def test_without_a_believable_date_the_folder_or_today_decides(spelling, note, folder, day):
    [article] = read(f"{folder}/a.jsonl", lines({"title": "A", "date": spelling}))
    assert (article.day, article.published_at, article.date_note) == (day, None, note)

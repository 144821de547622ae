import csv
import gzip
import io
import json
import zipfile
from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime
from functools import cache
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.clean import strip_markup
from tldr_assets.errors import InputError
from tldr_assets.sources.articles import Article
from tldr_assets.sources.dates import folder_day, read_date
from tldr_assets.sources.feeds.entries import Entry
from tldr_assets.sources.identity import canonical_url, identify
from tldr_assets.sources.records import Refusal
from tldr_assets_tests.damage import PROSE, SPLINTERS, damaged, reshaped
from tldr_assets_tests.sources.test_formats import JSONL, ROWS, STORY, TODAY, columnar, pdf, read, workbook

ARTICLES = st.lists(st.builds(lambda title, text: {"title": title, "text": text}, PROSE, PROSE), min_size=1, max_size=5)
PAGE = f"""<html><head><title>Port reopens</title><link rel="canonical" href="https://gazette.test/port">
<meta property="article:published_time" content="2026-03-02T08:00:00Z"><script type="application/ld+json">
{{"@type": "NewsArticle", "author": {{"name": "Kim Lee"}}}}</script></head>
<body><article><p>{STORY}</p></article></body>"""


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def wording(entries):
    return [each if isinstance(each, Refusal) else {"title": each.title, "text": each.text} for each in entries]


def assert_can_land(entries):
    """Polars refuses what no store would take, such as half a character."""
    for each in entries:
        if isinstance(each, Article):
            assert identify(each) and (each.title or each.text) and each.day <= TODAY
            pl.Series(
                [each.title, each.text, each.source, each.url, each.metadata, *each.source_topics], dtype=pl.String
            )
        else:
            assert each.cause
            pl.Series([each.place, each.cause, each.raw])


@given(
    ARTICLES,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "\n\n", "Cuttings; by title, date\n", '"Title"\n,,\n']),
)
def test_any_table_comes_back_however_it_is_saved(rows, separator, end, quoting, encoding, above):
    text = above + as_csv(rows, delimiter=separator, lineterminator=end, quoting=quoting)
    assert wording(read("a.csv", text.encode(encoding))) == rows


@given(
    ARTICLES,
    st.sampled_from([None, 0, 2]),
    st.booleans(),
    st.sampled_from(["a.json", "a.jsonl", "a.json.gz"]),
    st.data(),
)
def test_any_json_comes_back_however_it_is_laid_out(rows, indent, escaped, name, data):
    values = data.draw(
        st.sampled_from([rows, [rows], *[[{"n": 1, "data": {"items": rows}}]] * bool(indent or name != "a.jsonl")])
    )
    text = "\n".join(json.dumps(value, indent=indent, ensure_ascii=escaped) for value in values).encode()
    assert wording(read(name, gzip.compress(text) if name.endswith(".gz") else text)) == rows


@given(ARTICLES)
def test_any_rows_come_back_from_parquet_and_a_workbook(rows):
    pl.DataFrame(rows).write_parquet(parquet := io.BytesIO())
    assert wording(read("a.parquet", parquet.getvalue())) == rows
    assert (
        wording(read("a.xlsx", workbook([["Cuttings"], ["Title", "Text"], *(list(row.values()) for row in rows)])))
        == rows
    )


@given(ARTICLES)
def test_any_of_opentldrs_text_records_come_back(rows):
    rows = [row | {"title": row["title"].replace("\n", " ")} for row in rows]
    text = "\n---\n".join(f"# title: {row['title']}\n{row['text']}" for row in rows)
    assert wording(read("a.txt", text.encode())) == rows


@given(PROSE.map(lambda text: " ".join(text.split())))
def test_any_title_comes_back_from_front_matter_and_plain_text(title):
    [marked] = read("a.md", f"---\ntitle: {json.dumps(title, ensure_ascii=False)}\n---\n{STORY}".encode())
    [plain] = read("a.txt", f"{title}\n\n{STORY}".encode())
    assert (marked.title, strip_markup(marked.text).strip()) == (plain.title, plain.text) == (title, STORY)


@pytest.mark.parametrize(
    ("name", "line", "above", "below"),
    [
        ("a.jsonl", '{"title": "B", "text": "It \\"rose\\"", "tags": ["a"]}', '{"title": "A"}\n', '\n{"title": "C"}\n'),
        ("a.csv", 'B,"It, ""rose""",2026-03-02', "title,text,date\nA,a,\n", "\nC,c,\n"),
    ],
    ids=["jsonl", "csv"],
)
@given(st.data())
def test_damage_to_one_line_costs_no_other(name, line, above, below, data):
    entries = read(name, (above + data.draw(damaged(line)) + below).encode())
    assert [getattr(each, "title", each) for each in (entries[0], entries[-1])] == ["A", "C"]


@given(ARTICLES, st.sampled_from(["a.json", "a.jsonl.gz"]), st.data())
def test_a_file_cut_short_says_so(rows, name, data):
    whole = json.dumps({"items": rows}).encode() if name == "a.json" else gzip.compress(JSONL, mtime=0)
    entries = read(name, whole[: data.draw(st.integers(1, len(whole) - 2))])
    assert any(isinstance(each, Refusal) for each in entries)


@cache
def sample(name):
    return {
        "a.json": lambda: json.dumps({"meta": {"n": 2}, "items": ROWS}, indent=1).encode(),
        "classes.json": lambda: json.dumps({"Content": ROWS, "User": [{"name": "Kim"}]}).encode(),
        "a.jsonl": lambda: JSONL,
        "a.csv": lambda: as_csv(ROWS).encode(),
        "wide.csv": lambda: as_csv(ROWS, delimiter="\t").encode("utf-16"),
        "a.csv.gz": lambda: gzip.compress(as_csv(ROWS).encode(), mtime=0),
        "a.parquet": lambda: columnar("parquet"),
        "a.orc": lambda: columnar("orc"),
        "a.pdf": lambda: pdf("Port reopens", STORY),
        "a.txt": lambda: b"# title: Dam\n# date: 03/02/2026\nIt opened.\n---\n# class: Content\nIt leaks.",
        "a.md": lambda: b'---\ndate: 2026-03-02\ntags: [a, "b"]\nsource: {name: AP}\n---\n# Dam\n\nIt [opened](u).',
        "a.html": PAGE.encode,
    }[name]()


@pytest.mark.parametrize(
    "name",
    "a.json classes.json a.jsonl a.csv wide.csv a.csv.gz a.parquet a.orc a.pdf a.txt a.md a.html".split(),  # noqa: SIM905
)
@given(st.data())
def test_a_damaged_file_gives_articles_or_refusals(name, data):
    assert_can_land(read(name, data.draw(damaged(sample(name)))))


@cache
def workbook_parts():
    archive = zipfile.ZipFile(io.BytesIO(workbook([list(ROWS[0]), *(list(row.values()) for row in ROWS)])))
    return {name: archive.read(name) for name in archive.namelist()}


@given(st.sampled_from(["xl/workbook.xml", "xl/worksheets/sheet2.xml", "xl/styles.xml"]), st.data())
def test_a_workbook_with_a_damaged_part_gives_articles_or_refusals(part, data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in workbook_parts().items():
            archive.writestr(name, data.draw(damaged(content)) if name == part else content)
    assert_can_land(read("a.xlsx", buffer.getvalue()))


@given(reshaped(ROWS[0] | {"url": "https://a.test/1", "source": {"name": "AP"}, "tags": ["a"], "other": 1}))
def test_a_record_with_fields_of_any_kind_is_one_article_or_one_refusal(record):
    assert_can_land(entries := read("a.jsonl", json.dumps(record).encode()))
    assert len(entries) == 1


MOMENTS = st.builds(
    lambda moment, minutes: moment.replace(second=0, microsecond=0, tzinfo=timezone(timedelta(minutes=15 * minutes))),
    st.datetimes(datetime.fromisoformat("1991-01-01"), datetime.fromisoformat("2026-01-01")),
    st.integers(-48, 56),
)
SPELLINGS = [
    datetime.isoformat,
    format_datetime,
    lambda moment: format_datetime(moment.astimezone(UTC), usegmt=True),
    lambda moment: int(moment.timestamp()),
    lambda moment: int(moment.timestamp()) * 1000,
    lambda moment: f"{moment:%a %b %d %Y %H:%M:%S GMT%z} (Local Time)",
    lambda moment: f"{moment:%B} {moment.day}, {moment:%Y at %I:%M %p %z}",
    lambda moment: f"{moment.year}/{moment.month}/{moment.day} {moment:%H:%M %z}",
    lambda moment: f"{moment:%d-%b-%Y %H:%M %z}",
]


@given(MOMENTS)
def test_every_spelling_of_a_moment_is_that_moment_in_a_file_and_in_a_feed(moment):
    for spelt in (spell(moment) for spell in SPELLINGS):
        assert read_date(spelt, lambda: None).moment == moment, spelt
        assert Entry(when=str(spelt)).dated(ZoneInfo("UTC"), TODAY).moment == moment, spelt


@given(
    st.dates(date(1991, 1, 1), TODAY),
    st.sampled_from("./- "),
    st.sampled_from(["day-first", "month-first"]),
    st.sampled_from(["%Y", "%y"]),
)
def test_a_date_in_figures_is_right_or_refused_and_never_guessed(day, mark, order, year):
    text = mark.join([*map(str, (day.day, day.month)[:: 1 if order == "day-first" else -1]), day.strftime(year)])
    assert read_date(text, lambda: order).moment.date() == day
    try:
        assert read_date(text, lambda: None).moment.date() == day
    except InputError:
        assert day.day <= 12
    assert folder_day(f"in/{day:%Y/%m/%d}/a.txt") == folder_day(f"{day:%Y%m%d}/a.txt") == day


@given(
    damaged(
        "2026-03-09T07:30+01:00",
        "Mon, 09 Mar 2026 10:30:00 +0100",
        "9.3.2026 4:30 pm ET",
        "46090.5",
        "0001-01-01T00:00+14:00",
        "31 Dec 9999 23:59 -1200",
    )
)
def test_a_damaged_date_is_a_past_moment_a_note_or_a_refusal(text):
    zone = ZoneInfo("Pacific/Auckland")
    assert_can_land(read("a.jsonl", json.dumps({"title": "A", "date": text}).encode()))
    moment = Entry(when=text).dated(zone, TODAY).moment
    assert not moment or moment.astimezone(zone).date() <= TODAY


@given(st.lists(SPLINTERS.filter(lambda text: text != "#")).map("".join))
def test_a_link_is_the_same_whatever_varies_between_copies(path):
    assert canonical_url(f"http://www.A.test/x{path}x/?utm_source=z&b=1#top") == canonical_url(
        f"https://a.test/x{path}x?b=1"
    )

import gzip
import io
import json
import sys
import zipfile
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from tldr_assets.briefing.clean import strip_markup
from tldr_assets.settings.intake import IntakeSettings
from tldr_assets.sources.articles import read_articles
from tldr_assets.sources.records import InputFile, Refusal

TODAY = date(2026, 3, 10)
ROWS = [
    {"id": 1, "title": "Café reopens", "text": 'It said, "welcome".', "date": "2026-03-02"},
    {"id": 2, "title": "Port closes", "text": "Ice came.", "date": "2026-03-03"},
]
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
STORY = "The harbour reopened on Monday after three weeks of ice, and the first ferry left at noon with forty cars."


def read(name, data, **settings):
    file = InputFile(name, lambda: io.BytesIO(data))
    return list(read_articles(file, IntakeSettings(**settings), ZoneInfo("UTC"), TODAY))


def essence(articles):
    return [(each.external_id, each.title, each.text, each.day, each.source, each.metadata) for each in articles]


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def columnar(kind):
    import pyarrow.orc
    import pyarrow.parquet

    getattr(pyarrow, kind).write_table(pyarrow.Table.from_pylist(ROWS), buffer := io.BytesIO())
    return buffer.getvalue()


def pdf(*lines, password=None):
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def dictionary(**entries):
        named = {key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

    writer, content = PdfWriter(), ContentStream(None, None)
    page = writer.add_blank_page(600, 800)
    font = dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
    content.set_data(("BT /F 10 Tf 14 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET").encode())
    page.replace_contents(content)
    writer.add_metadata({"/Title": "Microsoft Word - draft3.docx"})
    if password:
        writer.encrypt(password)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


TABLES = {
    "a.tsv": lambda: "".join(
        "\t".join(map(str, row)) + "\n" for row in [ROWS[0], *(r.values() for r in ROWS)]
    ).encode(),
    "a.jsonl.gz": lambda: gzip.compress(JSONL),
    "a.orc": lambda: columnar("orc"),
    "a.parquet.gz": lambda: gzip.compress(columnar("parquet")),
    "a.XLSX": lambda: workbook(
        [["Notes"], ["Exported for the desk"]],
        [
            ["Press cuttings"],
            [],
            ["ID", "Headline", "Body", "Published"],
            [1, *list(ROWS[0].values())[1:3], date(2026, 3, 2)],
        ],
        [list(ROWS[1]), [], list(ROWS[1].values())],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_kind_of_table_gives_what_json_lines_gives(name):
    assert essence(read(name, TABLES[name]())) == essence(read("a.jsonl", JSONL))


def test_plain_text_has_a_title_only_above_a_blank_line():
    [titled], [bare] = read("a.txt", f"Port reopens\r\n\r\n{STORY}".encode("utf-16")), read("a.txt", STORY.encode())
    assert (titled.title, titled.text, bare.title, bare.text) == ("Port reopens", STORY, "", STORY)
    assert read("a.txt", b" \n") == []


def test_markdown_gives_front_matter_a_heading_and_its_words():
    text = "---\ndate: 2026-03-02\ntags: [ports, ice]\n---\n# Port *reopens*\n\nSo `a < b`, says\n[Norland](http://n.test)."
    [article] = read("a.md", text.encode())
    assert (article.title, article.day, article.source_topics) == ("Port reopens", date(2026, 3, 2), ("ports", "ice"))
    assert strip_markup(article.text).strip() == "So a < b, says Norland."


def test_a_saved_page_gives_its_article_without_the_furniture():
    page = f"""<html><head><title>Port reopens</title><link rel="canonical" href="https://gazette.test/port">
    <meta property="article:published_time" content="2026-03-02T08:00:00Z"></head><body><nav><a href="/">Subscribe</a>
    </nav><article><h1>Port reopens</h1><p>{STORY}</p>
    <p>{STORY[::-1]}</p><p>{STORY.upper()}</p></article></body></html>"""
    [article] = read("a.html", page.encode())
    assert (article.title, article.url) == ("Port reopens", "https://gazette.test/port")
    assert article.published_at == datetime(2026, 3, 2, tzinfo=UTC)
    assert article.text.startswith(STORY) and "Subscribe" not in article.text


def test_a_pdf_is_titled_by_its_first_line_and_not_by_the_program_that_printed_it():
    [article] = read("a.pdf", pdf("Port reopens", STORY))
    assert (article.title, article.text, article.day) == ("Port reopens", STORY, TODAY)


def test_columns_can_be_mapped_and_the_usual_name_gives_way():
    table = b"Rubrik;Inhalt;Text;Wann\nPort reopens;Ice went.;ja;2026-03-02\n"
    [article] = read("a.csv", table, columns={"title": "rubrik", "text": "INHALT", "date": "Wann"})
    assert (article.title, article.text, article.day) == ("Port reopens", "Ice went.", date(2026, 3, 2))
    assert json.loads(article.metadata) == {"given Text": "ja"}


def swollen_workbook():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.filelist[0].file_size = 10**9
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.jsonl.gz", lambda: gzip.compress(JSONL)[:-20], "not readable as gzip"),
        ("a.csv.gz", lambda: JSONL, "not readable as gzip"),
        ("a.xlsx", lambda: JSONL, "not readable as an Excel workbook"),
        ("a.xlsx", lambda: workbook([["Rubrik"], ["x"]]), "set `columns`"),
        ("a.xlsx", swollen_workbook, "limit of 200 MB"),
        ("a.orc", lambda: JSONL, "not readable as ORC"),
        ("a.pdf", lambda: JSONL, "not readable as a PDF"),
        ("a.pdf", lambda: pdf("Secret", password="x"), "without a password"),
        ("a.pdf", pdf, "run OCR"),
        ("a.md", lambda: b"---\ntitle: a: b\n---\nText", "front matter"),
        ("a.md", lambda: b"---\na: &a [x]\nb: [*a, *a]\n---\nText", "alias"),
        ("a.txt", lambda: bytes(1000), "not readable as text"),
        ("a.html", lambda: b"<html><body></body></html>", "no article"),
        ("a.json", lambda: b'{"Request": [{"title": "Oil", "user": "Kim"}]}', "OpenTLDR Request, not content"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(name, make, cause):
    [refusal] = read(name, make())
    assert isinstance(refusal, Refusal) and cause in refusal.cause


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
def test_an_endless_document_is_refused_without_being_read_to_its_end(name):
    class Endless(io.RawIOBase):
        given = 0

        def readable(self):
            return True

        def readinto(self, buffer):
            self.given, buffer[:] = self.given + len(buffer), b"a" * len(buffer)
            assert self.given < 50_000_000
            return len(buffer)

    file = InputFile(name, lambda: io.BufferedReader(Endless()))
    [refusal] = read_articles(file, IntakeSettings(), ZoneInfo("UTC"), TODAY)
    assert "over the limit" in refusal.cause


def test_orc_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "`orc` extra" in read("a.orc", b"")[0].cause


@pytest.mark.parametrize("ending", ["}", ""])
def test_a_repo_config_among_the_data_is_refused_without_its_keys(ending):
    refusals = read("repo.json", f'{{"repo_type": "s3", "aws_secret_access_key": "hush"{ending}'.encode())
    assert refusals and not any("hush" in each.raw + each.cause for each in refusals)

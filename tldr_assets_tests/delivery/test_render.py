import re
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tldr_assets.briefing.report.document import Funnel, Problem, Report, Section
from tldr_assets.delivery.render import file_stem, render_files, render_html, render_markdown, report_table
from tldr_assets.tables.report import REPORT
from tldr_assets_tests.reports import entry, report, report_saying

either_format = pytest.mark.parametrize("render", [render_html, render_markdown])


def parsed(markdown):
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    return [token for block in blocks for token in block.children or [block]]


def test_the_table_and_the_files_hold_the_same_document():
    ana = report(entry())
    files, (row,) = render_files(ana), report_table([ana]).iter_rows(named=True)
    assert list(files) == ["ana.html", "ana.md", "ana.json"]
    assert (row["day"], row["file_stem"], row["entries"]) == (ana.day, "ana", 1)
    assert Report.from_json(row["document"]) == Report.from_json(files["ana.json"]) == ana
    assert report_table([]).schema == REPORT.schema


@pytest.mark.parametrize("reader", ["energy-desk", "reader0", "Zoë Ames", "j.doe", "李"])
def test_a_safe_name_is_its_own_file_stem(reader):
    assert file_stem(reader) == reader


def test_other_names_get_distinct_stems_that_stay_in_the_folder():
    readers = [
        "../ana",
        "a/b",
        "a\\b",
        "a:b",
        "..",
        "-rf",
        "NUL",
        "con.x",
        "ana.",
        "ana\n",
        "𠀀" * 300,
        file_stem("a/b"),
    ]
    stems = [file_stem(reader) for reader in readers]
    assert len({stem.casefold() for stem in stems}) == len(readers)
    assert all(re.fullmatch(r"\w[\w-]*~[0-9a-f]{16}", stem) and len(stem.encode()) < 240 for stem in stems)


@either_format
def test_every_part_is_printed(render):
    text = render(replace(report_saying("ana", "https://gazette.example/a"), funnel=Funnel(1412, 268, 2, 1)))
    for part in (
        *("Monday 10 March 2025", "Europe/Berlin", "1,412 items, 268 stories, 2 for you, 1 already told"),
        *("2 items refused", "Bottom line", "UPDATE", "Why you", "https://gazette.example/a", "Date"),
        *("../2025-03-09/ana.html#s0", "Further headlines", "1 story left out as already told", "Covered under ana"),
        *("6 articles from 3 outlets", "Near misses"),
    ):
        assert part in text


@either_format
@pytest.mark.parametrize(
    ("items", "problems", "notice"),
    [
        (9, (), "A quiet day"),
        (0, (), "No items arrived"),
        (9, (Problem("a.csv", "no header"),), "Some input could not be read"),
        (0, (Problem("a.csv", "no header"),), "No input could be read"),
    ],
)
def test_a_day_is_quiet_only_if_its_input_was_read(render, items, problems, notice):
    text = render(report(funnel=Funnel(items, items, 0, 0), problems=problems))
    assert notice in text
    assert ("quiet day" in text) == (notice == "A quiet day")


@either_format
def test_empty_sections_say_so_after_the_news(render):
    sections = (Section("Oil", "", (), (), 0, ()), *report(entry()).sections)
    text = render(report(entry(), sections=sections))
    assert text.index("Nine ships") < text.index("Oil") < text.index("Nothing found.")


@either_format
@pytest.mark.parametrize("titled", [False, True])
def test_a_one_sentence_item_is_printed_once(render, titled):
    item = entry(titled=titled, headline="The port reopened", sentences=("The port reopened.",))
    assert render(report(item)).count("The port reopened") == 1


@either_format
@pytest.mark.parametrize(("titles", "printed"), [([True], False), ([False, False], False), ([False, True], True)])
def test_the_bottom_line_is_left_out_where_the_same_words_would_follow_it(render, titles, printed):
    entries = [entry(story_id=f"s{at}", titled=titled) for at, titled in enumerate(titles)]
    assert ("Bottom line" in render(report(*entries))) == printed


def test_an_omission_in_a_quotation_is_marked():
    assert "One. Two. […] Four." in render_html(report(entry(sentences=("One.", "Two.", "Four."), gaps=(2,))))


@given(st.text("\\`*_[]()<>#|~&;!-+=.:1a \n", min_size=1).filter(str.strip))
@example("![a](https://gazette.example/a.png) <dialog> R&amp;D")
@example("1. one\n\n# two")
def test_text_stays_text_in_markdown(text):
    def structure(tokens):
        return [token.type for token in tokens if token.type != "text"]

    tokens = parsed(render_markdown(report_saying(text)))
    assert structure(tokens) == structure(parsed(render_markdown(report_saying("plain"))))
    assert f"PINNED, UPDATE: {' '.join(text.split())}" in [token.content for token in tokens]


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("https://gazette.example/a_(b) c?d=1&e=%20", "https://gazette.example/a_%28b%29%20c?d=1&e=%20"),
        ("javascript:void(0)", None),
        ("file:///notes.txt", None),
        ("//gazette.example/a", None),
    ],
)
def test_only_web_addresses_become_links(url, link):
    document = report_saying("ana", url)
    links = {token.attrs["href"] for token in parsed(render_markdown(document)) if token.type == "link_open"}
    assert links == {"../2025-03-09/ana.html#s0", link} - {None}
    in_page = {found.replace("&amp;", "&") for found in re.findall(r'href="([^#].*?)"', render_html(document))}
    assert in_page == links

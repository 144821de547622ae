import bz2
import gzip
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.errors import InputError
from tldr_assets.project.gaps.example import write_dumps
from tldr_assets.sources.wikimedia.chunks import read_chunks
from tldr_assets.sources.wikimedia.pageviews import parse_pageviews, read_pageviews
from tldr_assets.sources.wikimedia.sitelinks import parse_entities, parse_rows, read_sitelinks
from tldr_assets_tests.wikis import JAN

DISAMBIGUATION = {
    "P31": [{"mainsnak": {"snaktype": "novalue"}}, {"mainsnak": {"datavalue": {"value": {"numeric-id": 4167410}}}}]
}
ENTITIES = [
    {"id": "Q1", "sitelinks": {"enwiki": {"title": "Café: [1]"}, "zh_yuewiki": {"title": "宇宙"}}},
    {"id": "P31"},
    {"id": "Q2", "sitelinks": [], "claims": []},
    {"id": "Q3", "sitelinks": {"enwiki": {"title": "Mercury"}}, "claims": DISAMBIGUATION},
]
LINKS = [(1, "enwiki", "Café: [1]", False), (1, "zh_yuewiki", "宇宙", False), (3, "enwiki", "Mercury", True)]
JSON = ("[\n" + ",\n".join(map(json.dumps, ENTITIES)) + "\n]\n").encode()
SQL = b"""-- MariaDB dump 10.19
CREATE TABLE `wb_items_per_site` (
  `ips_site_page` varbinary(310) NOT NULL DEFAULT ''
);
INSERT INTO `wb_items_per_site` VALUES (1,7,'enwiki','It\\'s'),(2,8,'enwiki','),(');
INSERT INTO `wb_items_per_site` VALUES
(3,9,'dewiki','A\\\\'),
(4,9,'frwiki','\\"B\\"');
-- Dump completed on 2025-01-01
"""
ROWS = [
    (7, "enwiki", "It's", False),
    (8, "enwiki", "),(", False),
    (9, "dewiki", "A\\", False),
    (9, "frwiki", '"B"', False),
]
VIEWS = b"en Oak 3 0\nen.m Oak 4 0\n"


def rows_of(read, tmp_path, data, **options):
    (path := tmp_path / "dump").write_bytes(data)
    return pl.concat(read(path, **options)).rows()


def in_two_streams(data):
    return bz2.compress(data[:50]) + bz2.compress(data[50:])


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, in_two_streams, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")]
)
@pytest.mark.parametrize(("data", "rows"), [(JSON, LINKS), (SQL, ROWS)], ids=["json", "sql"])
def test_sitelinks_are_read_as_published(tmp_path, pack, data, rows):
    assert rows_of(read_sitelinks, tmp_path, pack(data)) == rows


@pytest.mark.parametrize(
    ("data", "parse", "rows"), [(JSON, parse_entities, LINKS), (SQL, parse_rows, ROWS)], ids=["json", "sql"]
)
def test_each_chunk_is_parsed_on_its_own(tmp_path, data, parse, rows):
    (path := tmp_path / "dump").write_bytes(data)
    assert pl.concat(map(parse, read_chunks(path, size=1))).rows() == rows


@pytest.mark.parametrize(
    "data", [JSON, SQL[: SQL.index(b" on 2025")], gzip.compress(JSON), bz2.compress(SQL)], ids=range(4)
)
def test_a_dump_that_is_cut_anywhere_is_refused(tmp_path, data):
    for length in range(0, len(data) - 1, 3):
        with pytest.raises(InputError):
            rows_of(read_sitelinks, tmp_path, data[:length], allow_excerpt=True)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, in_two_streams])
def test_a_damaged_byte_is_noticed(tmp_path, pack):
    damaged = bytearray(pack(VIEWS * 9))
    damaged[-25] ^= 0x55
    with pytest.raises(InputError, match=r"corrupt|truncated"):
        rows_of(read_pageviews, tmp_path, bytes(damaged))


def test_entities_may_be_on_one_line_or_be_json_lines(tmp_path):
    for text in (json.dumps(ENTITIES), "\n".join(map(json.dumps, ENTITIES))):
        assert rows_of(read_sitelinks, tmp_path, text.encode()) == LINKS


def test_an_excerpt_that_was_compressed_whole_is_read_only_if_allowed(tmp_path):
    excerpt = gzip.compress(JSON.removesuffix(b"\n]\n") + b",\n")
    assert rows_of(read_sitelinks, tmp_path, excerpt, allow_excerpt=True) == LINKS
    with pytest.raises(InputError, match="no closing"):
        rows_of(read_sitelinks, tmp_path, excerpt)


def test_hourly_and_monthly_lines_about_wikipedias_are_kept():
    lines = rb"""en.m A:_B 2 0
zh-min-nan Oak 3 0
en.m.d Oak 9 0
"" Z1 9 0
en.wikipedia "\"Heroes\"_(song)" 55 mobile-web 4 A1B3
en.wikipedia Oak null desktop 5 A5
en.wikipedia Oak desktop 6 A6
en.wiktionary Oak 1 desktop 9 A9
"""
    expected = [
        ("en", "A: B", 2),
        ("zh-min-nan", "Oak", 3),
        ("en", '"Heroes" (song)', 4),
        ("en", "Oak", 5),
        ("en", "Oak", 6),
    ]
    assert parse_pageviews(lines).rows() == expected


def test_one_broken_line_in_thousands_is_passed_over_unless_it_is_the_cut_end(tmp_path):
    assert len(rows_of(read_pageviews, tmp_path, b"en\n" + VIEWS * 1000)) == 2000
    for bad in (VIEWS * 1000 + b"en Oak", VIEWS + b"en Oak many 0\n", JSON, b"", b"\n\n"):
        with pytest.raises(InputError):
            rows_of(read_pageviews, tmp_path, bad)


@given(st.lists(st.text("'\"\\(),;: aé宇1", min_size=1), min_size=1, max_size=5))
def test_any_title_survives_both_dumps(tmp_path_factory, titles):
    pages = pl.DataFrame({"item": 1, "wiki": "en", "title": titles, "views": 2})
    sitelinks, pageviews = write_dumps(pages, tmp_path_factory.getbasetemp() / "titles", JAN)
    assert pl.concat(read_sitelinks(sitelinks))["title"].to_list() == titles
    assert pl.concat(read_pageviews(pageviews))["title"].to_list() == titles

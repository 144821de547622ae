"""OpenTLDR's reference knowledge, OpenAlex, the World Bank and Wikimedia's dumps."""

import csv
import gzip
import io
import json
from contextlib import nullcontext, suppress

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.errors import InputError
from tldr_assets.landscape.research.countries import CountryNames
from tldr_assets.settings.sources import FolderSource
from tldr_assets.sources.folders import Found
from tldr_assets.sources.opentldr.knowledge import known_names
from tldr_assets.sources.opentldr.repo_config import parse_repo_config
from tldr_assets.sources.opentldr.repository import read_repository
from tldr_assets.sources.records import Record
from tldr_assets.sources.research.parsing import parse_work
from tldr_assets.sources.research.shelf import Haul, Shelf, Source
from tldr_assets.sources.research.world_bank import read_reply
from tldr_assets.sources.wikimedia.pageviews import read_pageviews
from tldr_assets.sources.wikimedia.sitelinks import read_sitelinks
from tldr_assets.stores.files import LocalFiles
from tldr_assets_tests.damage import PROSE, damaged, reshaped
from tldr_assets_tests.project.test_migration import EDGE, NODES
from tldr_assets_tests.sources.wikimedia.test_readers import ENTITIES, JSON, SQL, VIEWS
from tldr_assets_tests.works import author, work

CYPHER = """CREATE (a:ReferenceNode {type: "ORG", text: "Acme \\u00e9"}); // a note
MERGE (:ReferenceNode {text: 'Oslo'});
MATCH (a:ReferenceNode {text: "Oslo"}), (b) WHERE b.text = "Oslo" CREATE (a)-[:IN {text: "x"}]->(b);"""
KNOWLEDGE = {"ReferenceNode": NODES, "ReferenceEdge": [EDGE]}
RESEARCH = {
    "works": work(
        1,
        [author("FR", countries=["FR"])],
        publication_date="2020-01-02",
        primary_location={"source": {"id": "S1"}},
        authors_count=1,
    ),
    "institutions": {"id": "I1", "display_name": "Lyon College", "geo": {"city": "Lyon", "latitude": 45.7}},
    "countries": {"id": "FRA", "iso2Code": "FR", "region": {"value": "Europe"}, "latitude": "48.8"},
    "indicators": {"indicator": {"id": "SP", "value": "People"}, "country": {"id": "FR"}, "date": "2020", "value": 1.5},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("knowledge")


def names_in(folder, name, text):
    (path := folder / name).write_bytes(text.encode())
    file = Found(FolderSource(path="data", format="opentldr"), f"data/{name}", "", str, lambda: nullcontext(path))
    names = known_names(repository := read_repository([file]), [])
    return names, repository.refused


@given(st.lists(PROSE.map(lambda text: " ".join(text.split())), min_size=1, max_size=3, unique=True))
def test_any_name_comes_back_from_cypher_csv_and_json(folder, names):
    csv.writer(table := io.StringIO()).writerows([("type", "text", "meta"), *(("ORG", name, "{}") for name in names)])
    files = {
        "a.cql": "".join(f"CREATE (:ReferenceNode {{text: {json.dumps(name)}}});\n" for name in names),
        "a.csv": table.getvalue(),
        "a.json": json.dumps({"ReferenceNode": [{"text": name} for name in names]}),
    }
    for name, text in files.items():
        found, refused = names_in(folder, name, text)
        assert ([known.name for known in found], refused) == (names, [])


@given(
    st.tuples(st.just("a.cql"), damaged(CYPHER))
    | st.tuples(st.just("keywords.csv"), damaged('keyword,concept,description\ndam,Water,"Holds, it"\n'))
    | st.tuples(st.just("a.json"), damaged(json.dumps(KNOWLEDGE)) | reshaped(KNOWLEDGE).map(json.dumps))
)
def test_damaged_reference_knowledge_gives_names_or_refusals(folder, file):
    names, refused = names_in(folder, *file)
    assert all(known.model_dump_json() for known in names) and all(each.cause for each in refused)


@given(damaged('{"repo_type": "s3", "bucket": "b", "aws_secret_access_key": "hush", "prefix": 2026-03-09}'))
def test_a_damaged_repo_config_is_read_or_named_without_its_keys(text):
    try:
        assert parse_repo_config(text, "repo.json").repo_type == "s3"
    except InputError as error:
        assert "hush" not in str(error)


@given(st.lists(st.sampled_from(["a", "b,", "é", "宇"]), min_size=1))
def test_an_abstract_comes_back_from_its_inverted_index(words):
    index = {word: [at for at, each in enumerate(words) if each == word] for word in sorted(set(words))}
    for given_as in (index, json.dumps(index), [{"key": word, "value": at} for word, at in index.items()]):
        assert parse_work(work(1, abstract_inverted_index=given_as))["abstract"] == " ".join(words)


@pytest.mark.parametrize("kind", RESEARCH)
@given(st.data())
def test_a_research_record_with_fields_of_any_kind_is_stored_or_refused(folder, kind, data):
    record = data.draw(reshaped(RESEARCH[kind]).filter(lambda value: isinstance(value, dict)))
    shelf, haul = Shelf(LocalFiles(folder)), Haul()
    shelf.add(haul, kind, "a.json", [Record("item 1", record)])
    assert shelf.read(kind, [Source("key", "a.json", kind, whole=haul)]).height + haul.refused == 1


@given(st.data())
def test_a_damaged_reply_of_the_world_bank_is_read_or_named(data):
    reply = [{"page": 1, "pages": "1"}, [RESEARCH["indicators"]]]
    with suppress(InputError):
        body = data.draw(damaged(json.dumps(reply)) | reshaped(reply).map(json.dumps))
        assert all(isinstance(record.fields, dict) for record in read_reply(body.encode()).records)


@given(PROSE, st.sampled_from([("USA", "US"), ("Namibia.", "NA"), ("the netherlands", "NL")]))
def test_an_address_is_in_the_country_that_ends_it(street, country):
    assert CountryNames({}).of_address(f"Georgia Institute, {street}, {country[0]}") == country[1]


@pytest.mark.parametrize(
    ("read", "dumps"),
    [
        (
            read_sitelinks,
            damaged(JSON, gzip.compress(JSON, mtime=0)) | reshaped(ENTITIES).map(json.dumps).map(str.encode),
        ),
        (read_sitelinks, damaged(SQL)),
        (read_pageviews, damaged(VIEWS, b'en.wikipedia "A_\\"b\\"" 12 desktop 7 A3B4\n')),
    ],
    ids=["entities", "sql", "pageviews"],
)
@given(st.data())
def test_a_damaged_dump_gives_whole_rows_or_is_named(folder, read, dumps, data):
    (path := folder / "dump").write_bytes(data.draw(dumps))
    with suppress(InputError):
        assert not any(pl.concat(read(path)).null_count().row(0))

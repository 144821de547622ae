import json
from datetime import time
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets import Workflow
from tldr_assets.errors import SettingsError
from tldr_assets.settings.clock import EVERY_DAY
from tldr_assets.settings.project import read_settings
from tldr_assets.settings.readers import Reader, read_readers
from tldr_assets.settings.reference import read_reference
from tldr_assets.settings.template import every_setting
from tldr_assets.stores.neo4j.connection import connect
from tldr_assets.stores.opensearch import AliasedIndex
from tldr_assets.stores.postgres.database import Database
from tldr_assets.stores.releases.mysql import MysqlReleases
from tldr_assets.stores.s3 import S3Place
from tldr_assets.workflows import configuration
from tldr_assets_tests.damage import JSON_VALUES, PROSE, SPLINTERS, damaged, reshaped

FILES = {
    "tldr.yaml": """zone: Europe/Berlin
build_at: 6:30
feeds: [https://a.test/feed, {url: "https://b.test", name: B}]
folders:
  - {path: s3://archive/wire, date_order: Day first, columns: {title: Rubrik}}
workflows:
  - {name: counts, code: counts.py, input: mentions, options: {top: 3}}
notebooks: [[a.ipynb, {top: 3}]]
gaps: {pairs: [en to sw]}
research: {openalex: {queries: [{name: Dams, topics: T1, from_date: 2026-01-01}]}}
""",
    "readers.yaml": """readers:
  - &kim
    name: Kim
    days: [mon-wed, fri]
    hour: 7 pm
    zone: Asia/Tokyo
    requests: [Dams, {title: Oil, text: "Oil: prices", require: OPEC}]
  - {<<: *kim, name: Lee}
""",
    "reference.yaml": "names:\n  - Oslo\n  - {name: Acme, aliases: [ACME], links: [Oslo, {to: Oslo, type: in}]}\n",
    "workflow.yaml": """code: steps.py
top: 3
source: {type: fs, input_path: a.csv, header: null, schema: "a, b", dtype: {a: int}}
destination: {type: kafka, kafka_brokers: "127.0.0.1:1", publisher_kafka_topic: t}
""",
}
# These only parse: none connects before it is used.
STORES = {
    "postgresql": Database,
    "mysql": MysqlReleases,
    "https": lambda url: AliasedIndex(url, "news"),
    "neo4j": lambda url: connect(url, {}),
    "s3": lambda url: S3Place.parse(url, {}),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("settings") / "job").mkdir()
    readers = {
        "tldr.yaml": lambda path: read_settings(path, {}),
        "readers.yaml": read_readers,
        "reference.yaml": read_reference,
        "workflow.yaml": lambda path: Workflow("job"),
    }

    def read(name, text):
        (folder / name).write_bytes(text.encode())
        return readers[name](folder / name)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(configuration, "user_folder", lambda: folder.parent)
        yield read


@pytest.mark.parametrize("name", FILES)
@given(st.data())
def test_a_damaged_file_is_read_or_named(read, name, data):
    text = data.draw(damaged(FILES[name]) | reshaped(yaml.load(FILES[name], yaml.BaseLoader)).map(json.dumps))
    try:
        read(name, text)
    except SettingsError as error:
        assert name in str(error) or str(error).startswith("job")


@pytest.mark.parametrize("name", FILES)
def test_the_files_that_are_damaged_were_sound(read, name):
    assert not getattr(read(name, FILES[name]), "faults", None)


def test_aliases_of_aliases_are_refused_before_they_are_written_out(read):
    text = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    with pytest.raises(SettingsError, match="aliases"):
        read("reference.yaml", text)


@given(PROSE | st.sampled_from(["NO", "007", "1e3", "2026-03-09", "true", "null"]))
def test_any_quoted_text_stays_that_text(read, text):
    quoted = json.dumps(text, ensure_ascii=False)
    settings = read("tldr.yaml", f"notebooks: [{{path: {quoted}, parameters: {{a: {quoted}}}}}]")
    assert (settings.notebooks[0].path, settings.notebooks[0].parameters) == (text, {"a": text})


@given(st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans())
def test_any_plain_number_is_passed_on_as_that_number(read, value):
    [step] = read("tldr.yaml", f"notebooks: [[a.ipynb, {{a: {value}}}]]").notebooks
    assert repr(step.parameters["a"]) == repr(value)


@given(st.sampled_from([each.place for each in every_setting()]), SPLINTERS | JSON_VALUES.map(json.dumps))
def test_any_variable_is_read_or_named(place, value):
    variable = f"TLDR_ASSETS_{'__'.join(place).upper()}"
    try:
        read_settings(Path("none.yaml"), {variable: value})
    except SettingsError as error:
        assert variable in str(error)


@given(st.times(), st.integers(0, 6), st.integers(0, 6))
def test_any_hour_and_run_of_days_is_read_as_people_write_it(hour, first, more):
    days = [EVERY_DAY[(first + step) % 7] for step in range(more + 1)]
    for spelt, run in (("%H:%M", f"{days[0][:3]}-{days[-1][:3]}"), ("%I.%M %p", ", ".join(days).title())):
        reader = Reader(name="Kim", hour=hour.strftime(spelt), days=run)
        assert (reader.hour, set(reader.days)) == (time(hour.hour, hour.minute), set(days))


@pytest.mark.parametrize("scheme", STORES)
@given(st.text(":/?#@[]%&= é1", max_size=5), st.booleans())
def test_a_stores_url_is_read_or_refused_and_its_password_never_shown(scheme, marks, escaped):
    password = f"{marks}hush{marks}hush"
    try:
        shown = str(
            STORES[scheme](f"{scheme}://kim:{quote(password, safe='') if escaped else password}@127.0.0.1:1/news")
        )
        assert "127.0.0.1:1" in shown
    except SettingsError as error:
        shown = str(error)
        assert not escaped or scheme == "s3"
    assert "hush" not in shown


@pytest.mark.parametrize("scheme", STORES)
@given(damaged("kim:word@127.0.0.1:1/news", "[::1]:1/news?a=b"))
def test_a_damaged_url_is_read_or_refused(scheme, rest):
    try:
        assert str(STORES[scheme](f"{scheme}://{rest}"))
    except SettingsError as error:
        assert "should be" in str(error) or "needs a bucket" in str(error)

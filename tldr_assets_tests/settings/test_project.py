import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets import SettingsError
from tldr_assets.settings.project import Settings, read_settings
from tldr_assets.settings.readers import read_readers
from tldr_assets.settings.template import settings_template


def saved(folder, text, name="tldr.yaml", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def test_the_template_gives_the_defaults_with_or_without_its_comment_marks(tmp_path):
    uncommented = re.sub(r"(?m)^( *)# (\w+: )", r"\1\2", settings_template())
    assert "\n  neighbours: 10" in uncommented
    for text in (settings_template(), uncommented):
        assert read_settings(saved(tmp_path, text), {}) == Settings()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_are_read_as_people_type_and_save_them(tmp_path, encoding):
    text = "Zone: america/new york\r\nLook-back days: 3\r\nMAP:\r\n  Neighbours: '5'\r\n"
    settings = read_settings(saved(tmp_path, text, encoding=encoding), {})
    assert (settings.zone, settings.look_back_days, settings.map.neighbours) == ("America/New_York", 3, 5)


def test_the_environment_overrides_the_file(tmp_path):
    path = saved(tmp_path, "Map: {neighbours: 5, min_articles: 50}")
    settings = read_settings(path, {"TLDR_ASSETS_MAP__NEIGHBOURS": "7", "TLDR_ASSETS_HOME": "elsewhere"})
    assert (settings.map.neighbours, settings.map.min_articles) == (7, 50)
    with pytest.raises(SettingsError, match="TLDR_ASSETS_ZONE: zone should be an IANA time zone"):
        read_settings(path, {"TLDR_ASSETS_ZONE": "Mars"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("zone: UTC\nmap:\n  neighbors: 3", "line 3: neighbors is not a known key; did you mean neighbours?"),
        ("\nlook_back_days: soon", "line 2: look_back_days should be a valid integer"),
        ("zone: UTC\nzone: UTC", "line 2: zone is given twice"),
        ("map:\n\tneighbours: 3", "line 2: not valid YAML"),
        ("just words", "line 1: the file should be keys with values"),
        ("map: &loop [*loop]", "refers to itself"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(SettingsError, match=f"^tldr.yaml.*{re.escape(message)}"):
        read_settings(saved(tmp_path, text), {})


def test_requests_may_be_short_and_their_words_stay_words(tmp_path):
    text = """
readers:
  - name: 007
    requests:
      - Copper prices
      - title: Norway
        require: NO
        exclude: [on, 1.10]
"""
    (reader,) = read_readers(saved(tmp_path, text, "readers.yaml")).readers
    assert reader.name == "007"
    assert [(request.title, request.text) for request in reader.requests] == [("Copper prices",) * 2, ("Norway",) * 2]
    assert (reader.requests[1].require, reader.requests[1].exclude) == (("NO",), ("on", "1.10"))


def test_repeated_readers_and_titles_are_faults_of_their_own(tmp_path):
    text = "readers:\n- {name: Kim, requests: [oil]}\n- {name: kim}\n- {name: Lee, requests: [oil, oil]}"
    roster = read_readers(saved(tmp_path, text, "readers.yaml"))
    assert [reader.name for reader in roster.readers] == ["Kim"]
    assert roster.faults == [
        "readers.yaml, line 3: there is already a reader named kim",
        "readers.yaml, line 4: requests has the title 'oil' twice",
    ]


PIECES = [
    "readers",
    "name",
    "requests",
    "title",
    "map",
    "zone",
    ": ",
    "- ",
    "\n",
    "  ",
    "[",
    "]",
    "{",
    "}",
    "? ",
    "&a ",
    "*a",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_file_is_read_or_named(tmp_path_factory, text):
    path = saved(tmp_path_factory.mktemp("yaml"), text)
    for read in (read_readers, lambda path: read_settings(path, {})):
        try:
            read(path)
        except SettingsError as error:
            assert str(error).startswith("tldr.yaml")

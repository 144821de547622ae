from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tldr_assets.web.app import create_app
from tldr_assets_tests.damage import SPLINTERS, damaged
from tldr_assets_tests.web.visiting import LAST_DAY, client_of, entries_of, get

ODD = SPLINTERS | st.sampled_from(["", "-1", "0001-01-01", "9999-12-31", "1000000"])


@pytest.fixture(scope="module")
def site(built_demo):
    """A client, each GET of the API with its parameters, and values that they really take."""
    client = client_of(built_demo)
    entry = entries_of(client, LAST_DAY, reader="energy-desk")[0]
    real = dict.fromkeys(["day", "start", "end"], LAST_DAY) | dict.fromkeys(
        ["article", "content_id"], entry["content_id"]
    )
    real |= {
        "reader": "energy-desk",
        "q": "oil",
        "story_id": entry["story_id"],
        "uid": get(client, "/api/names")[0]["uid"],
    }
    paths = create_app(built_demo.path).openapi()["paths"]
    asked = [(path, each["get"].get("parameters")) for path, each in paths.items() if "get" in each]
    return client, [(path, parameters) for path, parameters in asked if parameters and "rebuild" not in path], real


@settings(max_examples=3 * settings().max_examples)
@given(st.data())
def test_no_parameter_causes_a_server_error_in_the_api_or_its_page(site, data):
    client, operations, real = site
    path, parameters = data.draw(st.sampled_from(operations))
    values = {each["name"]: real[each["name"]] for each in parameters if each["name"] in real}
    odd = data.draw(st.sampled_from(parameters))["name"]
    values[odd] = data.draw(ODD | damaged(values.get(odd, "1")))
    in_path = {
        each["name"]: quote(values.pop(each["name"], "1"), safe="") for each in parameters if each["in"] == "path"
    }
    address = path.format(**in_path)
    for prefix in ("/api", ""):
        assert client.get(prefix + address.removeprefix("/api"), params=values).status_code < 500


@given(damaged('oil "price cut" -OPEC (Norland*)'))
def test_any_query_gives_ranked_hits_or_says_what_it_lacks(site, text):
    answer = site[0].get("/api/search", params={"q": text})
    if answer.status_code == 200:
        assert (scores := [hit["score"] for hit in answer.json()]) == sorted(scores, reverse=True)
    else:
        assert answer.status_code < 500 and (not text.strip() or len(text) > 1000)

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.names import find_mentions
from tldr_assets.briefing.names.tagged import Span, tagged_names, windows
from tldr_assets.errors import ModelError
from tldr_assets.settings.names import NameSettings
from tldr_assets.sources.name_models import open_finder
from tldr_assets.tables.names import REFERENCE_KNOWLEDGE
from tldr_assets_tests.frames import DAY, articles, frame

LONG = "The harbour was quiet and the boats stayed in. " * 130 + "Later, Maria Sanchez flew to Lisbon to meet orvo."


@given(st.lists(st.sampled_from(["word " * 400, "x" * 3000, "End. ", "\n\n", "句。" * 900]), max_size=8))
def test_windows_are_bounded_and_leave_nothing_out(parts):
    text = "".join(parts)
    assert "".join(windows(text)).rstrip() == text.rstrip()
    assert all(len(window) <= 5000 for window in windows(text))


def test_a_models_labels_become_ours_and_the_reference_overrules_them():
    tags = {"Orvo": "PER", "Ada Okoro's": "PER", "the Azores": "LOC", "Monday": "DATE"}
    find = partial(tagged_names, lambda text: [Span(*tag) for tag in tags.items() if tag[0] in text], conll=True)
    known = {"reference_id": "r1", "name": "Orvo Systems", "type": "ORG", "aliases": ["Orvo"]}
    content = articles("Ada Okoro's firm Orvo left the Azores on Monday.")
    assert find_mentions(content, frame(REFERENCE_KNOWLEDGE, [known]), find).select(
        "text", "type", "reference_id"
    ).rows() == [("Ada Okoro", "PERSON", None), ("Azores", "GPE", None), ("Orvo", "ORG", "r1")]


@pytest.mark.models
@pytest.mark.parametrize("method", ["spacy", "transformer"])
def test_a_model_reads_a_long_article_to_its_end(home, server, method):
    home.configure(names={"method": method} | ({"model": server("spacy_model")} if method == "spacy" else {}))
    (home.path / "reference.yaml").write_text("names: [{name: Orvo Systems, type: ORG, aliases: [orvo]}]")
    home.drop(DAY, {"text": LONG}).call("run")
    assert {("Maria Sanchez", "PERSON"), ("Lisbon", "GPE"), ("orvo", "ORG")} <= set(
        home.load("mentions").select("text", "type").rows()
    )


@pytest.mark.models
@pytest.mark.parametrize(
    ("method", "model", "cause"),
    [("spacy", "xx_absent", "spacy download"), ("transformer", "distilbert/distilbert-base-uncased", "not trained")],
)
def test_a_model_that_cannot_find_names_is_refused(tmp_path, method, model, cause):
    with pytest.raises(ModelError, match=cause):
        open_finder(NameSettings(method=method, model=model), tmp_path)

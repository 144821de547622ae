import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.prose.sentences import split_sentences
from tldr_assets.briefing.written import unsupported

SOURCE = (
    "Norland signed the treaty in São Brel on Monday. Minister Ada Okoro called it “a fair deal for us all”. "
    "The U.S. will pay $1,200 million over three years, and may add 4.5 percent. Tom Quellin's party opposed it."
)


@pytest.mark.parametrize(
    "summary",
    [
        'Norland signed the treaty, which Okoro called "a fair deal" and Quellin\'s party opposed.',
        "On Monday, Norland signed a treaty in Sao Brel.",
        "The US will pay $1200 million over 3 years and may add 4.5%.",
        "norland signed the treaty on monday.",
    ],
)
def test_a_faithful_rewording_passes(summary):
    assert unsupported(summary, SOURCE) is None


@pytest.mark.parametrize(
    ("summary", "named"),
    [
        ("Sudland signed the treaty.", "Sudland"),
        ("sudland signed the treaty on monday.", "sudland"),
        ("China signed the treaty on Monday.", "China"),
        ("Norland signed the treaty on Tuesday.", "Tuesday"),
        ("Norland signed the treaty in May.", "May"),
        ("Ada Quellin called it a fair deal.", "Ada Quellin"),
        ("The UK will pay $1,200 million.", "UK"),
        ("The U.S. will pay $1,300 million.", "1300"),
        ("The U.S. will pay $1,200 billion.", "billion"),
        ("The U.S. will pay $4.5 million.", "4.5 million"),
        ("The U.S. will pay €1,200 million.", "number"),
        ("The U.S. will pay over five years.", "5"),
        ("The U.S. will pay over forty years.", "number"),
        ("Okoro called it “a fair treaty”.", "a fair treaty"),
        ("Okoro called it 'the treaty for us'.", "the treaty for us"),
        ("Norland signed the treaty, see treaty.example today.", "treaty.example"),
        ("Norland cancelled the treaty on Monday.", "outcome"),
        ("Norland has not signed the treaty.", "denies"),
        ("The text provided gives little to work with.", "Too little"),
    ],
)
def test_an_invention_is_named(summary, named):
    assert named in unsupported(summary, SOURCE)


def test_scripts_without_capitals_may_use_only_the_sources_words():
    assert unsupported("北国签署条约。", "北国周一签署了条约。") is None
    assert "南" in unsupported("南国签署条约。", "北国周一签署了条约。")


@given(st.lists(st.sampled_from(list(split_sentences(SOURCE))), min_size=1), st.text(max_size=80))
def test_the_sources_own_sentences_pass_and_no_reply_breaks_the_check(sentences, noise):
    assert unsupported(" ".join(sentences), SOURCE) is None
    assert unsupported(f"{noise}\nZorvath left.", SOURCE)

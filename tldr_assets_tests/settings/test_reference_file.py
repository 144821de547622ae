import pytest

from tldr_assets.errors import SettingsError
from tldr_assets.settings.reference import KnownName, Link, read_reference


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "reference.yaml").write_text(text, encoding="utf-8")
        return read_reference(tmp_path / "reference.yaml")

    return read


def test_a_missing_or_empty_file_has_no_names(tmp_path, read):
    assert read_reference(tmp_path / "reference.yaml") == ()
    assert read("") == read("# none yet\nnames:\n") == ()


def test_entries_are_read_however_briefly_they_are_written(read):
    names = read("""
Names:
  - name: Orvo  Systems
    Type: org
    aliases: Orvo
    links: [{to: mira castellan, type: led by, text: Since 2019}, NO]
  - Mira Castellan
  - NO
""")
    links = (Link(to="mira castellan", type="led by", text="Since 2019"), Link(to="NO", type="related to"))
    assert names == (
        KnownName(name="Orvo Systems", type="ORG", aliases=("Orvo",), links=links),
        KnownName(name="Mira Castellan", type="NAME"),
        KnownName(name="NO"),
    )


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("- name: Orvo\n  alias: O", "line 3: alias is not a known key; did you mean aliases"),
        ("- Orvo\n- type: ORG", "line 3: name is missing"),
        ("- name: Orvo\n  aliases: ['...']", "line 3: aliases should have a letter or a digit"),
        ("- Orvo\n- Norland\n- Orvo", "line 4: Orvo is given twice"),
        ("- Norland\n- name: Orvo\n  links:\n  - to: Norlnd", "line 5: Norlnd is no entry's .* did you mean Norland"),
        (
            "- {name: Jordan, type: GPE}\n- {name: Jordan, type: PERSON}\n- {name: Orvo, links: Jordan}",
            r"line 4: Jordan could mean Jordan \(GPE\) or Jordan \(PERSON\)",
        ),
    ],
)
def test_a_fault_is_named_with_its_line(read, entries, message):
    with pytest.raises(SettingsError, match=f"reference.yaml, {message}"):
        read(f"names:\n{entries}\n")

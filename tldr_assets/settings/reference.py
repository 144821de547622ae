"""`reference.yaml`: the names that the user knows of, and how they are linked."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Annotated
from unicodedata import normalize

from pydantic import AfterValidator, Field, field_validator

from tldr_assets.errors import SettingsError
from tldr_assets.settings.section import Many, Section, Text
from tldr_assets.settings.yaml_file import Place, YamlFile

# Suggesting a spelling reads every name, so a file with thousands of faults is refused on its first few.
_FAULTS_SHOWN = 10


def _one_line(spelling: str) -> str:
    if not any(map(str.isalnum, spelling)):
        raise ValueError("should have a letter or a digit")
    return " ".join(spelling.split())


Spelling = Annotated[Text, AfterValidator(_one_line)]


class Link(Section):
    BARE = "to"

    to: Spelling = Field(description="Another entry's name or alias.")
    type: Text = Field("related to", description="The relationship, read from this entry to the other: `led by`.")
    text: str = Field("", description="A description of the relationship.")


class KnownName(Section):
    BARE = "name"

    name: Spelling = Field(description="The preferred spelling.")
    type: Text = Field("NAME", description="PERSON, ORG, GPE, LOC, FAC or any other. A KEYWORD matches in any case.")
    aliases: Many[Spelling] = Field((), description="Other spellings.")
    links: Many[Link] = Field((), description="Relationships to other entries.")

    @field_validator("type")
    @classmethod
    def _in_capitals(cls, given: str) -> str:
        return normalize("NFKC", given).upper().removesuffix(".")


class _ReferenceFile(Section):
    names: Many[KnownName] = ()


class LinkTargets:
    """The entries that a link's `to` can mean: by name before alias, and as typed before in any case."""

    def __init__(self, names: Sequence[KnownName]) -> None:
        self._by_name: dict[str, list[KnownName]] = {}
        self._by_alias: dict[str, list[KnownName]] = {}
        for known in names:
            self._by_name.setdefault(known.name.casefold(), []).append(known)
            for alias in {alias.casefold() for alias in known.aliases}:
                self._by_alias.setdefault(alias, []).append(known)

    def of(self, link: Link) -> list[KnownName]:
        key = link.to.casefold()
        meant = self._by_name.get(key) or self._by_alias.get(key, [])
        return [known for known in meant if link.to == known.name or link.to in known.aliases] or meant


def read_reference(path: Path) -> tuple[KnownName, ...]:
    """The file's entries, each distinct and each link meaning exactly one of them. No file means no entries."""
    if not path.exists():
        return ()
    file = YamlFile(path)
    names = file.parse(_ReferenceFile, file.values).names
    if faults := list(islice(_faults(names), _FAULTS_SHOWN)):
        raise SettingsError("\n".join(f"{file.locate(place)}: {cause}" for place, cause in faults))
    return names


def _faults(names: Sequence[KnownName]) -> Iterator[tuple[Place, str]]:
    targets = LinkTargets(names)
    seen = set()
    for at, known in enumerate(names):
        if (known.name, known.type) in seen:
            yield ("names", at), f"{known.name} is given twice; merge the two entries"
        seen.add((known.name, known.type))
        for link_at, link in enumerate(known.links):
            place = ("names", at, "links", link_at, "to")
            meant = list({(other.name, other.type): other for other in targets.of(link)})
            if not meant:
                nearest = get_close_matches(link.to, [other.name for other in names], n=1, cutoff=0.8)
                hint = f"did you mean {nearest[0]}?" if nearest else "add an entry for it"
                yield place, f"{link.to} is no entry's name or alias; {hint}"
            elif len(meant) > 1:
                choices = " or ".join(f"{name} ({kind})" for name, kind in meant)
                yield place, f"{link.to} could mean {choices}; use a name or alias that only one of them has"

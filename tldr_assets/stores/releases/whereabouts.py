"""Where each release was last published, so that none drops out of sight when the settings choose another store."""

from dataclasses import dataclass

from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document

LAKE = "the lake"
_FOLDER = "state/releases"


@dataclass(frozen=True)
class Whereabouts:
    lake: Files
    here: str  # LAKE, or a server's address without its login

    def note(self, release: str) -> None:
        write_document(self.lake, f"{_FOLDER}/{release}.json", {"place": self.here})

    def elsewhere(self) -> dict[str, str]:
        """The releases that were last published to another store, and which."""
        documents = {name: read_document(self.lake, f"{_FOLDER}/{name}") for name in self.lake.names(_FOLDER)}
        places = {name.removesuffix(".json"): document["place"] for name, document in documents.items() if document}
        return {release: place for release, place in places.items() if place != self.here}


def any_published(lake: Files) -> bool:
    return bool(lake.names(_FOLDER))


def left_in(release: str, place: str) -> str:
    remedy = "`tldr-assets run` copies it over" if place == LAKE else "set `releases.url` to that, or publish it again"
    return f"{release} was last published to {place}, which the settings no longer choose: {remedy}"

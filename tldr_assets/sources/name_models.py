"""The model that finds names, where one is chosen over the rules."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from tldr_assets.briefing.names.tagged import Span, Tagger, tagged_names, windows
from tldr_assets.errors import ModelError
from tldr_assets.extras import extra
from tldr_assets.settings.names import NameSettings
from tldr_assets.sources.models import first_line, model_folder
from tldr_assets.sources.torch_models import load_tagger

_NOT_NEEDED = ["tagger", "morphologizer", "parser", "attribute_ruler", "lemmatizer"]


def open_finder(
    settings: NameSettings, home: Path
) -> Callable[[str, str, Mapping[str, str]], dict[str, tuple[str, int]]]:
    load = _load_spacy if settings.method == "spacy" else load_tagger
    return partial(tagged_names, load(settings.model_name, home), conll=settings.method == "transformer")


def _load_spacy(name: str, home: Path) -> Tagger:
    with extra("spacy", "Finding names with spaCy"):
        import spacy
    try:
        pipeline = spacy.load(model_folder(name, home) or name, exclude=_NOT_NEEDED)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Can't load the spaCy pipeline {name}: {first_line(error)}\n"
            f"Install it with `python -m spacy download {name}`, or give its folder under `names` in tldr.yaml."
        ) from error

    def tag(text: str) -> Iterator[Span]:
        for window in windows(text):
            yield from (Span(found.text, found.label_) for found in pipeline(window).ents)

    return tag

"""Putting any model's cosines on the scale that the cuts expect, where unrelated texts are near zero."""

from collections.abc import Sequence

import numpy as np

from tldr_assets.briefing.embed import Encoder, OneByOneEncoder, Vectors
from tldr_assets.digest import digest

# Unrelated subjects, each as a request and as news. What their vectors share is the model's habit, not meaning.
_PROBES = {
    "Bridge repairs": "Engineers closed a river bridge on Monday after finding cracks in two of its piers.",
    "Tennis finals": "The defending champion won the final in four sets, her third title of the season.",
    "Malaria vaccines": "In a trial of 4,800 children, the vaccine reduced severe illness by about a third.",
    "Retail earnings": "The chain said quarterly profit fell 12 percent to $84 million as shoppers spent less.",
    "Opera and theatre": "A new staging of the opera opened to long applause, though critics disliked the set.",
    "Election results": "The opposition claimed victory on Sunday, but officials said counting would go on.",
    "Distant galaxies": "We report observations of a faint galaxy whose stars formed earlier than models predict.",
    "Fraud trials": "A former accountant was jailed for six years after admitting that he forged invoices.",
    "Storms and floods": "Heavy rain forced hundreds of people from their homes, and more is forecast.",
    "Software security": "The company released a patch for a flaw that let attackers read users' messages.",
    "School exams": '"Pupils deserve better," the head teacher said, as results fell for a second year.',
    "Fishing quotas": "Ministers agreed after talks overnight to lower next year's limit on the catch of cod.",
    "Peace talks": "Envoys from both sides will meet next week to discuss a ceasefire and prisoners.",
    "House prices": "Rents rose 0.4 percent in May from April, the statistics office said in a report.",
    "Ancient tombs": "Archaeologists have uncovered a burial site thought to be some 3,000 years old.",
    "Airline strikes": "Cabin crew voted to stop work for three days in a dispute over pay and rosters.",
}
# Models trained to compare sentences stay well below this; plain transformers and E5 are well above.
_CROWDED = 0.3


def centred(encoder: Encoder) -> Encoder:
    """The encoder itself, unless its vectors crowd together. It takes no corpus, so stored vectors stay valid."""
    subjects, sentences = encoder.encode(list(_PROBES)), encoder.encode(list(_PROBES.values()))
    if (sentences @ sentences.T)[np.triu_indices(len(sentences), 1)].mean() < _CROWDED:
        return encoder
    # Words, phrases, sentences and passages each crowd around a direction of their own.
    words = encoder.encode([subject.split()[-1] for subject in _PROBES])
    passages = encoder.encode(_passages(list(_PROBES.values())))
    shared, _ = np.linalg.qr(np.stack([kind.mean(axis=0) for kind in (words, subjects, sentences, passages)]).T)

    def embed(text: str) -> Vectors:
        vector: Vectors = encoder.encode([text])[0]
        rest: Vectors = vector - shared @ (vector @ shared)
        return rest

    return OneByOneEncoder(embed, digest(encoder.identity, *_PROBES.items()))


def _passages(sentences: Sequence[str]) -> list[str]:
    return [" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4)]

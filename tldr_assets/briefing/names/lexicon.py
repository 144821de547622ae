"""What the finder knows before it reads: the packaged lists, and the words that show a name's type."""

import re
from functools import cache
from importlib.resources import files

from tldr_assets.briefing.names.spelling import key


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _listed(name: str) -> list[str]:
    _, _, entries = (files(__package__) / "lists" / f"{name}.txt").read_text(encoding="utf-8").partition("\n")
    return [entry.replace("_", " ") for entry in entries.split()]


def _by_word(**words_of_type: str) -> dict[str, str]:
    return {word: kind for kind, words in words_of_type.items() for word in words.split()}


FUNCTION_WORDS = frozenset(_listed("function_words"))
GIVEN_NAMES = frozenset(map(key, _listed("given_names")))
_ORDINARY_WORDS = FUNCTION_WORDS.union(_listed("ordinary_words"))
_TYPED_LISTS = {"peoples": "NORP", "regions": "LOC", "states": "GPE", "organisations": "ORG"}
FAMOUS = {key(name): kind for source, kind in _TYPED_LISTS.items() for name in _listed(source)}
FAMOUS |= {f"{name}s": "NORP" for name, kind in FAMOUS.items() if kind == "NORP" and f"{name}s" not in FAMOUS}

PLACES = _words("GPE LOC FAC")
CALENDAR = _words("""
    monday tuesday wednesday thursday friday saturday sunday mondays fridays saturdays sundays january february march
    april may june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec
    christmas easter ramadan thanksgiving
""")
LINKS = _words("of for and the on")
PARTICLES = _words("al bin ibn da das de del della den der des di do dos du el la le ten ter van von y")
COMPASS = _words("""
    north south east west northern southern eastern western central northeast northwest southeast southwest greater
    upper lower
""")
# Short forms whose full stop doesn't end the sentence.
ABBREVIATIONS = _words("Mr Mrs Ms Dr Prof St Mt Ft Gen Col Lt Sgt Capt Maj Adm Gov Sen Rep Rev")
HONORIFICS = _words("mr mrs ms miss dr")
TITLES = HONORIFICS | _words("""
    prof professor sir dame lord lady president minister secretary chancellor premier senator sen rep representative
    congressman congresswoman governor gov mayor king queen prince princess emperor sultan sheikh emir pope bishop
    archbishop cardinal rev reverend father rabbi imam ayatollah judge justice general gen colonel col lieutenant lt
    sergeant sgt captain capt major maj admiral adm commander marshal brigadier chairman chairwoman chair director
    executive officer ambassador commissioner spokesman spokeswoman spokesperson speaker leader chief coach manager
    attorney prosecutor inspector detective superintendent councillor duke duchess earl baron baroness ceo mp pm
    secretary-general director-general vice-president president-elect
""")
# The departments and ranks that stand before a title: Deputy Foreign Minister.
RANKS = _words("""
    prime vice deputy assistant acting senior foreign home interior defence defense finance shadow crown managing
    supreme agriculture transport commerce culture treasury affairs state staff exchequer district county energy oil
""")
LEGAL_FORMS = _words("ab ag co corp gmbh inc llc llp ltd nv plc pty sa spa")
# What may follow a person's name.
GENERATIONS = _words("jr sr ii iii iv vi vii viii xiv xvi")
# Capitals that name no one.
NOT_NAMES = _words("""
    ad ai am api bc bce bst cd ce ceo cet cfo covid cpi cpu dj dna dvd edt ep est eur gbp gdp gmt gnp gps gpu hiv id
    internet ip ipo iq lp mp mri non ok pc pcr pdf phd pm pr pre rna suv tv url usb usd utc vat vip web
""")

# The last word of a name, or the one before `of`.
HEADS = _by_word(
    ORG="""
        ab academy administration ag agency airlines airways alliance army assembly associates association athletic
        authority bancorp band bank board brigade bros brothers bureau cabinet capital center centre chamber church club
        co coalition college command commission committee communications company confederation congress corp corporation
        corps council court daily department division electric electronics energy enterprises entertainment exchange fc
        federation financial force forces forum foundation front fund gazette gmbh government group guard guards herald
        holding holdings inc industries infantry institute institution insurance international investments journal
        laboratories laboratory labs league limited llc llp lp ltd management media mining ministry motor motors
        movement navy network networks news nv office oil orchestra organisation organization parliament partners party
        petroleum pharmaceuticals pictures plc police post press radio railway railways records regiment research
        resources rovers sa school securities senate service services society software spa squadron steel studios
        systems team technologies technology telecom telegraph television times tribunal tribune trust tv union united
        university ventures wanderers house diocese railroad cartel
    """,
    GPE="borough city county district emirate empire governorate kingdom oblast prefecture province republic state "
    "duchy municipality parish territory town township village",
    LOC="""
        basin bay beach canyon coast creek delta desert falls forest gulf harbor harbour heights hills island islands
        isle isles lake lakes mountain mountains ocean peninsula plateau region river sea springs strait straits valley
    """,
    FAC="""
        abbey airport arena avenue base boulevard bridge building canal castle cathedral dam gardens highway hospital
        hotel library mosque museum palace park plaza prison road square stadium station street temple theater theatre
        tower tunnel ave corridor freeway hall motorway pipeline
    """,
    EVENT="""
        award awards battle bowl championship championships classic conference cup day expo festival games grammy
        grammys marathon masters medal olympic olympics open oscars prix prize revolution series show siege summit tour
        tournament trophy war week year
    """,
    LAW="accord accords act agreement amendment bill charter code constitution convention directive law pact plan "
    "protocol treaty",
    PRODUCT="edition index program programme project system",
)
# The first word of a name.
OPENERS = _by_word(
    GPE="fort las los port san santa são",
    LOC="cape lake mount mt",
    ORG="banca banco banque fc radio",
    EVENT="cyclone hurricane operation storm typhoon",
)

# Lower-case neighbours that hint at a type.
WORDS_BEFORE = _by_word(
    PERSON="""
        actor actress adviser aide analyst artist author boss brother candidate captain chairman champion chief coach
        colleague compatriot daughter defender director economist editor executive father founder friend goalkeeper
        husband lawyer leader manager mayor midfielder minister mother officer player president producer professor
        researcher rival scientist secretary singer sister son spokesman spokesperson spokeswoman star striker wife
        winger writer
    """,
    ORG="agency airline band bank broadcaster carrier charity club company firm giant group joined maker newspaper "
    "operator retailer startup subsidiary",
    GPE="across capital central downtown eastern in near northern outside southern western",
    WORK_OF_ART="album book comedy documentary drama episode film movie musical novel poem series show single song",
)
WORDS_AFTER = _by_word(
    PERSON="administration family herself himself who",
    ORG="agency analyst announced chairman chief employees executive magazine newspaper officials shareholders shares "
    "spokesman spokesperson spokeswoman stock",
    GPE="area border city county district province region state suburb town township village",
)
PLACES_OF = _words("capital city county district island outskirts port province region state suburb town village")
PLACES_OF |= COMPASS
# What follows a sentence's subject, when that is one person or body.
VERBS = _words("""
    added adds admitted also announced became began believes came denied died had has hopes joined made played plans
    said says scored told took wants was went who won wrote
""")

_DEMONYM_ENDING = re.compile(r"(?<=...)(?:i?ans?|ese|is?)$")
_INFLECTIONS = (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"))
_DERIVATIONS = (("ly", ""), ("er", ""), ("ers", ""), ("ings", ""))
_ORDINARY_ENDINGS = tuple(
    _words(
        "tion tions sion sions ment ments ness ity ities ally ously ntly tely ively ical ous ists ism ated ised ized"
    )
)


@cache
def _inflected() -> frozenset[str]:
    return _ORDINARY_WORDS.union(
        word.removesuffix(dropped) + ending
        for ending, dropped in _INFLECTIONS + _DERIVATIONS
        for word in _ORDINARY_WORDS
        if word.endswith(dropped) and len(word) > 2
    )


def is_demonym(word: str) -> bool:
    """Whether a lower-case word is formed from a listed place, as `gambian` and `surinamese` are."""
    stem = _DEMONYM_ENDING.sub("", word)
    return stem != word and any(FAMOUS.get(stem + ending) in PLACES for ending in ("", "a", "ia", "e", "o", "as"))


def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is everyday English. It may be a name as well."""
    if word in _inflected() or (len(word) > 6 and word.endswith(_ORDINARY_ENDINGS)):
        return True
    if "-" in word:
        return all(part.isdigit() or is_ordinary(part) for part in word.split("-"))
    return len(word) > 7 and word.endswith(("ing", "ed")) and word not in FAMOUS and word not in GIVEN_NAMES

"""Strategies for testing parsers: valid input with something done to it."""

import json

from hypothesis import strategies as st

# What parsers tend to trip over.
_SPLINTERS = [
    *"\"'\\,;:|\t\n\r []{}<>&#%*!-+./0@\0\x1a\x85\u2028\ufeffé²٣宇",
    *("\\ud83d", "&#xD800;", "1e999", "NaN", "null", "9" * 25, "9" * 5000, "]]>", "<!--", "<![", "---\n", "[" * 250),
]
SPLINTERS = st.sampled_from(_SPLINTERS)
PROSE = st.text("ab ,;|\"'\\\n\t<&#{é宇😀", max_size=20).map(lambda text: f"x{text}x")
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | SPLINTERS | st.sampled_from([2**64, 10**40, "\ud83d"])
)
JSON_VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "id", "name"]), inner),
    max_leaves=5,
)


@st.composite
def _damaged(draw, whole, noise):
    for _ in range(draw(st.integers(1, 3))):
        # Hypothesis favours small numbers, which would leave all but the start of the input whole.
        at, other = (draw(st.integers(0, 9999)) * 7919 % (len(whole) + 1) for _ in range(2))
        put = draw(noise | st.just(whole[other : other + 20]))
        whole = whole[:at] + put + whole[at + draw(st.sampled_from([0, 1, len(put), 20, len(whole)])) :]
    return whole


def damaged(*wholes):
    """One of the texts or byte strings, with up to three pieces cut, copied, replaced or put in."""
    noise = SPLINTERS if isinstance(wholes[0], str) else SPLINTERS.map(str.encode) | st.binary(max_size=3)
    return st.one_of([_damaged(whole, noise) for whole in wholes])


@st.composite
def reshaped(draw, document):
    """A copy of the JSON document with a value or two, at any depth, replaced by any other."""
    holder = [json.loads(json.dumps(document))]

    def places(outer):
        for key in list(outer) if isinstance(outer, dict) else range(len(outer)):
            yield outer, key
            if isinstance(outer[key], dict | list):
                yield from places(outer[key])

    for outer, key in draw(st.lists(st.sampled_from(list(places(holder[0]))), min_size=1, max_size=2)):
        outer[key] = draw(JSON_VALUES)
    return holder[0]

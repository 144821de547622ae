"""What letter case and accents say, in any script."""

import re
import unicodedata

# Python's `re` has no Unicode categories. The cased scripts and combining marks in everyday use lie below U+2000.
_CHARACTERS = [chr(code) for code in range(0x2000)]
UPPER = "".join(filter(str.isupper, _CHARACTERS))
MARKS = "".join(character for character in _CHARACTERS if unicodedata.category(character)[0] == "M")
# Scripts written without spaces, where any character may start a word: Thai, kana and Han.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"

_ACCENTS = re.compile("[\u0300-\u036f]")


def plain(text: str) -> str:
    """The text without accents or curly apostrophes."""
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text)).replace("’", "'")


def key(text: str) -> str:
    """What the spellings of one name share: `U.S.` and `US`, `São Paulo` and `SAO PAULO`."""
    return plain(text).casefold().replace(".", "")


def is_headline(line: str) -> bool:
    """Whether the line is in capitals or Title Case, so that a capital doesn't mark a name."""
    if line.isupper():
        return True
    if len(line) > 200 or line.endswith("."):
        return False
    words = line.split()
    return len(words) > 2 and not line.islower() and not any(len(word) > 4 and word.islower() for word in words)


def opens_sentence(before: str) -> bool:
    """Whether any word would have a capital after this text."""
    last = before.rstrip(" \t\xa0")[-1:]
    if last == "\n":
        # A line that is merely wrapped ends in a word or a comma.
        return not (before[-1] == "\n" and before[-2:-1] in "abcdefghijklmnopqrstuvwxyz,")
    return last in '.!?:"“‘«•*…|' or (last == "'" and before[-2:-1] in " \n")

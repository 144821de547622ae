"""OpenTLDR's text records: `# key: value` lines and a text, with `---` between records."""

import re
from collections.abc import Iterator

from tldr_assets.sources.records import (
    MAX_RECORD_CHARS,
    TOO_LARGE,
    InputFile,
    Record,
    Refusal,
    bounded_lines,
    checked,
    open_text,
)

_PROPERTY = re.compile(r"#[ \t]*([a-z_]+)[ \t]*:(.*)", re.IGNORECASE | re.DOTALL)
_KEYS = "class|title|date|type|source|url|author|user|name|email|request|content|score|text|uid"
_KNOWN_PROPERTY = re.compile(rf"^#[ \t]*({_KEYS})[ \t]*:", re.IGNORECASE | re.MULTILINE)


def has_properties(opening: str) -> bool:
    return bool(_KNOWN_PROPERTY.search(opening))


def read_text_records(file: InputFile) -> Iterator[Record | Refusal]:
    with open_text(file) as text:
        start, size, lines = 1, 0, list[str]()
        for number, line in bounded_lines(text):
            if line.strip() == "---":
                yield from _record(file, start, size, lines)
                start, size, lines = number + 1, 0, []
            elif (size := size + len(line)) <= MAX_RECORD_CHARS:
                lines.append(line)
        yield from _record(file, start, size, lines)


def _record(file: InputFile, start: int, size: int, lines: list[str]) -> Iterator[Record | Refusal]:
    place, raw = f"line {start}", "".join(lines)
    if size > MAX_RECORD_CHARS:
        yield Refusal(file.origin, place, TOO_LARGE, raw)
    elif raw.strip():
        fields, body = {}, []
        for line in lines:
            # A heading such as "# Update: dam opens" is text.
            if (found := _PROPERTY.match(line)) and (found[1].islower() or has_properties(line)):
                fields[found[1].lower()] = found[2].strip()
            else:
                body.append(line)
        text = "\n".join(filter(None, [fields.get("text"), "".join(body).strip()]))
        yield checked(file.origin, place, fields | {"text": text}, raw)

"""Any of OpenTLDR's files as records, each with its `class`."""

import re
from collections.abc import Iterator
from typing import Any

from tldr_assets.sources.opentldr.cypher import read_cypher
from tldr_assets.sources.opentldr.tables import read_reference_table
from tldr_assets.sources.opentldr.text import has_properties, read_text_records
from tldr_assets.sources.readers.json_text import read_named_lists
from tldr_assets.sources.records import InputFile, Record, Refusal, field_name, opening_of

CONTENT = "Content"
CLASSES = ("ReferenceNode", "ReferenceEdge", "Source", CONTENT, "User", "Request", "Feedback", "EvalKey")
_BY_NAME = {field_name(name): name for name in CLASSES} | {"article": CONTENT, "query": "Request"}
# With its own capitals only: other programs write {"content": [...]} too.
_JSON_OPENING = re.compile(rf'(?:\s|//.*+|```.*+)*+\{{\s*"({"|".join(CLASSES)})"\s*:\s*\[')
_ANY_CASE_OPENING = re.compile(_JSON_OPENING.pattern, re.IGNORECASE)
_OPENING_CHARS = 4096
_MAX_NAME_CHARS = 100


def read_opentldr(file: InputFile, extension: str) -> Iterator[Record | Refusal] | None:
    """The file's records, or None if it isn't in one of OpenTLDR's formats."""
    declared = file.in_opentldr is not None
    records, opening = None, opening_of(file, _OPENING_CHARS) if extension in (".txt", ".text", ".json") else ""
    if extension in (".cql", ".cypher"):
        records = read_cypher(file)
    elif extension == ".csv":
        records = read_reference_table(file)
    elif extension in (".txt", ".text") and (declared or has_properties(opening)):
        records = read_text_records(file)
    elif extension == ".json" and (_ANY_CASE_OPENING if declared else _JSON_OPENING).match(opening):
        records = read_named_lists(file, "class")
    return records and (each if isinstance(each, Refusal) else _with_class(each, file) for each in records)


def _with_class(record: Record, file: InputFile) -> Record | Refusal:
    fields = {name.lower(): value for name, value in record.fields.items()}
    given = str(fields.get("class") or _implied_class(fields, (file.in_opentldr or "").casefold()))
    if not (name := _BY_NAME.get(field_name(given))):
        return Refusal(file.origin, record.place, f"has the class {given[:60]}, which is none of {', '.join(CLASSES)}")
    return Record(record.place, fields | {"class": name}, opentldr=True)


def _implied_class(fields: dict[str, Any], path: str) -> str:
    """By the words in its path, in OpenTLDR's order. Fields that only one class has come first."""
    if "request" in fields and "content" in fields:
        return "EvalKey"
    if "user" in fields and fields.get("text"):
        return "Request"
    text = str(fields.get("text") or "")
    if fields.keys() == {"text"} and ("reference" not in path or "\n" in text or len(text) > _MAX_NAME_CHARS):
        return CONTENT  # an ordinary text, wherever it lies
    if "reference" in path:
        return "ReferenceNode"
    if re.search("active|content|article", path):
        return CONTENT
    if re.search("request|query|user", path):
        return "User" if "name" in fields and not fields.get("text") else "Request"
    return "EvalKey" if "eval" in path else "Feedback" if "feedback" in path else CONTENT

"""Write docs/tables.md and docs/settings.md from the declarations: `uv run scripts/write_reference.py`."""

from pathlib import Path

from tldr_assets.settings.template import every_setting
from tldr_assets.tables import catalogue

DOCS = Path(__file__).resolve().parent.parent / "docs"
NOTICE = "<!-- Written by scripts/write_reference.py; edit the declarations, not this page. -->"


def tables_page() -> str:
    lines = [
        NOTICE,
        "# Tables",
        "",
        "Each table is the asset of the same name. Read one with `tldr_assets.load(NAME)` or `tldr-assets export`.",
        "Key columns are in bold. Times are in UTC.",
    ]
    for name, table in catalogue().items():
        lines += ["", f"## {name}", "", f"One row per {table.grain}. Stored in the {table.role}.", ""]
        lines += ["| Column | Type | Holds |", "|---|---|---|"]
        for column in table.stored_columns:
            shown = f"**{column.name}**" if column.name in table.stored_key else column.name
            lines.append(f"| {shown} | {column.type_name} | {column.description} |")
    return "\n".join(lines) + "\n"


def settings_page() -> str:
    lines = [
        NOTICE,
        "# Settings",
        "",
        "Settings live in the project's `tldr.yaml`; `map.neighbours` means `neighbours` indented under `map`.",
        "The environment overrides the file: that setting is `TLDR_ASSETS_MAP__NEIGHBOURS`, and a list or mapping is",
        "written as JSON. The next `run` rebuilds whatever a change affects.",
        "",
        "| Setting | Default | Meaning |",
        "|---|---|---|",
    ]
    lines += [f"| `{'.'.join(place)}` | `{default}` | {meaning} |" for place, default, meaning in every_setting()]
    return "\n".join(lines) + "\n"


PAGES = {"tables.md": tables_page, "settings.md": settings_page}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        (DOCS / file_name).write_text(page(), encoding="utf-8")

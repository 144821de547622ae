"""Every setting with its default and description, for a new tldr.yaml and for the docs."""

from collections.abc import Iterator
from typing import NamedTuple

import yaml
from pydantic_core import to_jsonable_python

from tldr_assets.settings.project import Settings
from tldr_assets.settings.section import Section


class Setting(NamedTuple):
    place: tuple[str, ...]
    default: str
    description: str


def every_setting(section: Section | None = None, at: tuple[str, ...] = ()) -> Iterator[Setting]:
    section = section or Settings()
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            yield from every_setting(value, (*at, name))
        else:
            in_a_list = yaml.safe_dump([to_jsonable_python(value)], default_flow_style=True, width=10_000)
            yield Setting((*at, name), in_a_list.strip()[1:-1], field.description or "")


def settings_template() -> str:
    """A tldr.yaml in which removing any one `#` before a setting gives a valid file."""
    lines = [
        "# Settings, each shown at its default. Remove the # before one to change it.",
        "# The environment overrides them: TLDR_ASSETS_ZONE, TLDR_ASSETS_MAP__NEIGHBOURS, and so on.",
        "",
    ]
    section: tuple[str, ...] = ()
    for (*parents, name), default, description in every_setting():
        for depth, parent in enumerate(parents):
            if section[: depth + 1] != tuple(parents[: depth + 1]):
                lines += ["", f"{'  ' * depth}{parent}:"]
        section, indent = tuple(parents), "  " * len(parents)
        lines += [f"{indent}## {description}", f"{indent}{'' if name == 'zone' else '# '}{name}: {default}"]
    return "\n".join(lines) + "\n"

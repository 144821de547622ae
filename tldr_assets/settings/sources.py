"""Files that come from somewhere other than the inbox."""

from tldr_assets.settings.section import Section, Text


class FolderSource(Section):
    path: Text

"""Users' own steps."""

from tldr_assets.settings.section import Section, Text


class WorkflowStep(Section):
    name: Text


class NotebookStep(Section):
    path: Text

"""Which topics articles are sorted into."""

from pydantic import Field

from tldr_assets.settings.section import Section, Text


class TopicSettings(Section):
    taxonomy: dict[Text, Text] = Field(
        default={},
        description="Topics for articles that bring none, each as `name: description`, in place of the built-in ones. "
        "Semicolons separate a topic's different sides.",
    )
    min_similarity: float = Field(
        default=0.15, ge=-1, le=1, description="An article that is less like every topic than this is `Other`."
    )

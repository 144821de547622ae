"""The names in articles and requests: those that the user knows of, and those that rules can find."""

from tldr_assets.briefing.names.mentions import find_mentions, known_names_in

__all__ = ["find_mentions", "known_names_in"]

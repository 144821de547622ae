"""The knowledge graph for programs and notebooks."""

from tldr_assets.project.knowledge.api import KnowledgeGraph
from tldr_assets.project.knowledge.nouns import (
    Content,
    Edge,
    Entity,
    Neighbourhood,
    Node,
    Recommendation,
    ReferenceNode,
    Request,
    Source,
    Story,
    Summary,
    Tldr,
    TldrEntry,
    Topic,
    User,
)

__all__ = [
    "Content",
    "Edge",
    "Entity",
    "KnowledgeGraph",
    "Neighbourhood",
    "Node",
    "Recommendation",
    "ReferenceNode",
    "Request",
    "Source",
    "Story",
    "Summary",
    "Tldr",
    "TldrEntry",
    "Topic",
    "User",
]

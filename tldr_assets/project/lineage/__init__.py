"""What each daily table is made from. Dagster's dependencies and the fingerprints both come from here.

Every recipe in a module of this package is part of the graph.
"""

from graphlib import TopologicalSorter

from tldr_assets.discover import discover
from tldr_assets.project.lineage.recipe import Recipe

_BY_NAME = {recipe.table.name: recipe for recipe in discover(__name__, Recipe)}
_UPSTREAM = {name: [table.name for table in recipe.upstream] for name, recipe in _BY_NAME.items()}

# Each comes after its inputs.
RECIPES = {name: _BY_NAME[name] for name in TopologicalSorter(_UPSTREAM).static_order()}

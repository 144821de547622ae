from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.project.vectors import vector_space
from tldr_assets.tables.features import EMBEDDINGS, SEARCH_INDEX, TERMS
from tldr_assets.tables.intake import CONTENT

embeddings = Recipe(EMBEDDINGS, "features", inputs=(CONTENT,), outside=lambda build, day: vector_space(build))
terms = Recipe(TERMS, "features", inputs=(CONTENT,))
search_index = Recipe(SEARCH_INDEX, "features", inputs=(CONTENT, EMBEDDINGS, TERMS))

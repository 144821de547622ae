"""Postgres: a connection, the catalogue's tables as SQL, and the warehouse."""

from tldr_assets.extras import extra

with extra("postgres", "Postgres"):
    import psycopg  # noqa: F401

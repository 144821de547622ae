"""The ways in which an edition reaches a reader. Every Channel in a module of this package is used."""

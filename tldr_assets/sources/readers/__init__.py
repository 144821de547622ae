"""Readers of file formats, each a function from a file to its records. `formats` chooses among them."""

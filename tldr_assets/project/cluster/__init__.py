"""Sending heavy work to a Dask cluster. Workers are sent all that a piece of work needs, and open no store."""

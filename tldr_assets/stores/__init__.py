"""Where tables and files are kept. Nothing here knows what a table means."""

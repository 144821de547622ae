"""Users' own steps, and the files and topics that they read and write. Nothing here knows of a project."""

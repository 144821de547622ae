"""OpenTLDR's data formats, read as they are."""

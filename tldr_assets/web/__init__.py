"""The reading site and the HTTP API."""

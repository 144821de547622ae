"""The catalogue. Validation, Dagster's schemas and the data dictionary all come from these declarations."""

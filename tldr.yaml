# The checkout is a project too, for `dagster dev`. docs/settings.md lists every setting.
zone: UTC

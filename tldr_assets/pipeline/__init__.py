"""Dagster wiring: assets, IO managers, checks, jobs and schedules. The logic lives further down."""

"""Kafka's clients. Nothing is committed or called sent until it is safe to say so."""

"""Buildkite, a CI service."""

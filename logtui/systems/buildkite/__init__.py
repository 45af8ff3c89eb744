"""Support for Buildkite, a CI service."""

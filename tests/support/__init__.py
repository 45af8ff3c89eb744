"""Tests of the helpers that every layer may use."""

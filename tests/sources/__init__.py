"""Tests of where logs come from."""

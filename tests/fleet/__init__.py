"""Tests of many jobs at once."""

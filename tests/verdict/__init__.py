"""Tests of reading, following and grouping jobs."""

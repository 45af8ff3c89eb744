"""Tests of folds, filters and search."""

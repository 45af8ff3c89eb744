"""Tests of scanning a log."""

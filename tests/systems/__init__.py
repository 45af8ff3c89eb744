"""Tests of each system's diagnosis."""

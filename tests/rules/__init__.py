"""Tests of built-in rules and users' own."""

"""Tests of finding jobs and their files."""

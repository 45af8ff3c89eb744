"""Tests of the incident file."""

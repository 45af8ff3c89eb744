"""Tests of turning bytes into numbered lines."""

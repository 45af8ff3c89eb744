"""The screen for many jobs."""

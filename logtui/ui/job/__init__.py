"""The screen for one job."""

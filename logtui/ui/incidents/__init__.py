"""The screen for the incident file."""

"""Detectors that find secrets in a line of text: by their shape, by their name, or by their position in a command."""

"""The analysis as text, JSON and Markdown."""

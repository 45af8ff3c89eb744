"""Logs of no known system: plain text, logfmt and JSON Lines."""

"""Bytes as numbered lines: the line index, line prefixes, control characters and the prefilter."""

"""Paths to lines: folders, archives, pipes, the block index, following and safe text."""

"""Many jobs at once: scanning a tree, searching it, grouping by cause and comparing with a baseline."""

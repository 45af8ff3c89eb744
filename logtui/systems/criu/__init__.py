"""CRIU, which checkpoints and restores processes."""

"""Slurm, a cluster scheduler."""

"""Support for Slurm, a cluster scheduler."""

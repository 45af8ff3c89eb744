"""Snakemake, a workflow manager whose tasks, which it calls jobs, are instances of rules."""

"""Toil, a workflow engine, and Cactus, which is built on it."""

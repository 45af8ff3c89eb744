"""Support for Toil, a workflow engine, and for Cactus, which is built on it."""

"""A terminal explorer for failed and running batch jobs. No Python name in this package is public."""

__version__ = "0.10.2"

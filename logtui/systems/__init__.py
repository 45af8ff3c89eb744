"""What logtui knows about each batch system: one package for each, listed in `registry`."""

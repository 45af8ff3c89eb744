"""logtui as one file, for a box that reaches no package index: `make single-file`."""

"""The layer that turns lines into rows: folds, filters, search and marks. The screen and the reports share it."""

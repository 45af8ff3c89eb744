"""Lines to rows: folds, filters, search and marks. The screen and the reports show the same rows."""

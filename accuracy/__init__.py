"""Measuring how often logtui finds the line that explains a failure, and fitting its weights. See docs/causes.md."""

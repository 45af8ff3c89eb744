"""IBM Spectrum LSF, a scheduler that adds a report to each job's output."""

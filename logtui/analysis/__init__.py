"""Finding jobs, reading them, comparing attempts and grouping jobs by cause."""

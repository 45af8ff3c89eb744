"""Systems that are declared in TOML: by their logs, by a tree of their tasks' logs, or by their records of jobs."""

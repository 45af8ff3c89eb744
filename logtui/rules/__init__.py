"""The TOML rules that say what a log line means: their schema, loading, matching and templates."""

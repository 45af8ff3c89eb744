"""The `action_*` methods that keys run, in groups that screens inherit."""

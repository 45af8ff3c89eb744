"""The `action_*` methods that keys run, in groups that screens inherit.

An action imports its dialog when it runs, so that the first screen does not wait for that.
"""

"""Bounds on what is read, set well above real use. docs/input.md lists them for users."""

LINE_CHARACTERS = 16_384
UNPACKED_BYTES = 16 << 30
ARCHIVE_MEMBERS = 200_000
TREE_DEPTH = 32
PASTE_BYTES = 32 << 20
OTHER_FILES = 200
"""Files in a job's folder that are not named like logs."""
KEPT_BYTES = 8 << 20
"""Of each followed log, so that it can still be shown after it has been overwritten."""
EARLIER_LOGS = 30
"""Overwritten or replaced logs of a followed job that can still be shown."""
DELETED_LOGS = 100
"""The same, of logs that were written and then deleted while it was followed."""

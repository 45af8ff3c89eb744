"""The preview of a report, and saving it."""

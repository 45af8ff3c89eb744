"""The incident file, which remembers failures from run to run, with their status and notes."""

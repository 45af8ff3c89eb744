"""The incident file, which keeps failures after their logs are gone, with their status and notes."""

"""Finding secrets and personal data, and replacing them in text that leaves the machine or outlives the logs."""

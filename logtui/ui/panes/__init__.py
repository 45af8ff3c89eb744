"""The panes that show a job's logs, and the state that they share."""

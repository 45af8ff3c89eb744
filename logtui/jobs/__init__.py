"""Reading and following one job."""

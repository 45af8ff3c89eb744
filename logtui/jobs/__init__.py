"""Reading and following one job, and scanning, grouping and comparing many."""

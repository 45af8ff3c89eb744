"""What kind of log a file is, and the scan that picks out its errors, warnings and landmarks."""

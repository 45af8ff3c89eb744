"""Small helpers that every layer uses: errors, limits, wording, the time zone and saving a file."""

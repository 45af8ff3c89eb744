"""Finding out which files there are, what each is, and which job it belongs to."""

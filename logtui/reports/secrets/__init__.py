"""Finding secrets in a line of text: by their shape, by their name, or by their place in a command."""

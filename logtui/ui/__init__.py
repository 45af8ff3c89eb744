"""The Textual screens. They know nothing of any log's grammar."""

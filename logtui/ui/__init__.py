"""The Textual screens. They know nothing of any log's grammar."""

import os

# Textual reads this as it is imported. At its usual 60, a key waits up to 16 ms for the next frame.
os.environ.setdefault("TEXTUAL_FPS", "240")

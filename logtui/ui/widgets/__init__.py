"""The widgets, and the functions that lay out their text."""

"""The parts of finding a cause that all batch systems share: scanning, ranking and explaining."""

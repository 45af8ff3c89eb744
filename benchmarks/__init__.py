"""Speed and memory, measured beside whichever peers are installed. docs/performance.md gives the method."""

"""Tests of the screens, through Textual's pilot and on a real pty."""

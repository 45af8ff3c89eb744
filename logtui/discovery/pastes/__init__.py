"""Reading a paste: one text that holds several logs, or logs amid what people wrote about them. Start at `paste.py`."""

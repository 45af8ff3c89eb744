"""Where bytes come from: local files and folders, archives and pipes."""

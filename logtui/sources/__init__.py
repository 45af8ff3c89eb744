"""Where bytes come from: local files and folders, archives, pipes, commands and other machines."""

"""The printed forms, one to a module, so that a run imports only the one that it prints."""

"""The steps of finding a cause that all batch systems share: scanning a log, ranking its errors, explaining one."""

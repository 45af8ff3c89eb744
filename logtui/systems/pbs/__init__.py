"""PBS Professional, OpenPBS and Torque, schedulers that write to a job's output only when they kill it."""

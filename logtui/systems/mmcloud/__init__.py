"""MemVerge MMCloud, which moves ("floats") a running job to another machine with CRIU.

A float checkpoints the job, gets a new instance, and tries to restore the job there, several times if need be.
The server that runs all jobs is the OpCenter.
"""

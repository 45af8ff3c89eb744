"""MemVerge MMCloud, which moves ("floats") a running job to another machine with CRIU."""

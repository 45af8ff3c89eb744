"""What a release promised to its users' programs and files, checked against today's code."""

"""Nextflow, a workflow manager that gives each attempt at a task a work folder of its own."""

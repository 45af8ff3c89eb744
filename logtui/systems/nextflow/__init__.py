"""Nextflow, a workflow manager that gives each try of a task a work folder of its own."""

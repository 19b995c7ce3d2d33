"""Shell commands: what a command line runs, what its output is for, and running one."""

"""The commands: flags and exit codes, and no logic."""

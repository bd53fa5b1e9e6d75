"""The commands and their process. Each `main` imports what `--help` does not need."""

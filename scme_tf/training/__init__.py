"""One run: its configuration, loops, evaluation, checkpoints and export."""

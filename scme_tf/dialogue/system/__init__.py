"""The system's side of a dialogue: beliefs, masks and acts."""

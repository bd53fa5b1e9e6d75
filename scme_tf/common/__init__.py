"""Small pieces that every layer uses. Imports nothing else from the project."""

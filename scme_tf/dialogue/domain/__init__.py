"""A domain: its files, and all that follows from them alone."""

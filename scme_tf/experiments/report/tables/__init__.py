"""What the tables say, and how they are written as Markdown, LaTeX and CSV."""

"""One module for each kind of figure, and the canvas that they share."""

"""A run as one value, its folder, and `train` and `load`. TensorFlow loads only when needed."""

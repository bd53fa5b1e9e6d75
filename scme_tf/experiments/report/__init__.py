"""Tables, figures and a page about many runs. Reads run folders without TensorFlow."""

from scme_tf.experiments.report.page import Report

__all__ = ["Report"]

"""Text in an observation, as the words that it holds. No vocabulary is needed."""

import functools
from typing import Any

import numpy as np
import tensorflow as tf
from tf_agents.specs import ArraySpec, BoundedArraySpec

from scme_tf.common.tensors import WORDS

BUCKETS = 512
TEXT_SPEC = ArraySpec((), object)
WORDS_SPEC = BoundedArraySpec((BUCKETS,), np.int8, 0, 1, WORDS)
_SPACING = (
    (r"-(\p{N})", "−\\1"),  # A minus sign is a symbol, and a hyphen is punctuation.
    (r"(\p{S})", r" \1 "),
    (r"[^\p{L}\p{M}\p{N}\p{S}]+", " "),
)


def bag_of_words(texts: Any) -> Any:
    """`[B]` strings to `[B, BUCKETS]` bits: one for each word, and each two in a row, by its hash.

    A symbol is a word. Letter case and punctuation do not count. Takes arrays or tensors.
    """
    if isinstance(texts, np.ndarray):
        return np.stack([*map(_bag_of_one, texts)])
    spaced = tf.strings.lower(texts, "utf-8")
    for pattern, replacement in _SPACING:
        spaced = tf.strings.regex_replace(spaced, pattern, replacement)
    terms = tf.strings.ngrams(tf.strings.split(spaced), [1, 2])
    bits = tf.one_hot(tf.strings.to_hash_bucket_fast(terms.values, BUCKETS), BUCKETS)
    counts = tf.math.unsorted_segment_sum(bits, terms.value_rowids(), terms.nrows())
    return tf.cast(counts > 0, tf.int8)


@functools.lru_cache(10_000)
def _bag_of_one(text: str) -> np.ndarray:
    return bag_of_words(tf.constant([text]))[0].numpy()

"""Turns nested observations or actions into network inputs, as their spec dictates."""

import math
from collections.abc import Collection, Mapping

import tensorflow as tf
from tf_agents.specs import tensor_spec

from scme_tf.common.errors import require
from scme_tf.common.masks import without_mask
from scme_tf.common.steps import within_episode
from scme_tf.common.tensors import Nest, merge_time, time_slice
from scme_tf.nn.fields import Image, fields_of
from scme_tf.nn.moments import RunningMoments


class Features(tf.Module):
    """Encodes values as *parts*: each image on its own, then one vector of everything else.

    Args:
        spec: A top-level action mask is left out.
        ignored: Other top-level keys to leave out, unless nothing would remain.

    Attributes:
        shapes: Shape of each part, without the batch axis.
    """

    def __init__(self, spec: Nest, ignored: Collection[str] = ()) -> None:
        super().__init__()
        self._ignored = frozenset(ignored)
        specs = tf.nest.flatten(self._kept(tensor_spec.from_spec(spec)))
        for leaf in specs:
            require(
                leaf.shape.num_elements() and (leaf.dtype.is_numeric or leaf.dtype.is_bool),
                f"Cannot encode {leaf}: it needs numbers and a fixed, non-empty shape.",
            )
        found = [(index, field) for index, leaf in enumerate(specs) for field in fields_of(leaf)]
        found.sort(key=lambda pair: not isinstance(pair[1], Image))
        self._leaf_indices = tuple(index for index, _ in found)
        self._fields = [field for _, field in found]
        self._images = sum(isinstance(field, Image) for field in self._fields)
        self._widths = tuple(field.shape[0] for field in self._fields[self._images :])
        self.shapes = [tuple(field.shape) for field in self._fields[: self._images]]
        if self._widths:
            self.shapes.append((sum(self._widths),))

    @property
    def width(self) -> int:
        """Of `vector`."""
        return sum(map(math.prod, self.shapes))

    @property
    def pixels(self) -> int:
        """How many of the first entries of `vector` come from images."""
        return sum(map(math.prod, self.shapes[: self._images]))

    @property
    def has_images(self) -> bool:
        return self._images > 0

    def _kept(self, values: Nest) -> Nest:
        values = without_mask(values)
        if not self._ignored or not isinstance(values, Mapping):
            return values
        return {key: part for key, part in values.items() if key not in self._ignored} or values

    def leaves(self, values: Nest) -> list[tf.Tensor]:
        """The tensors that are encoded, as they are."""
        return tf.nest.flatten(self._kept(values))

    def _with_fields(self, values: Nest) -> zip:
        leaves = self.leaves(values)
        return zip(self._fields, [leaves[index] for index in self._leaf_indices], strict=True)

    def __call__(self, values: Nest) -> list[tf.Tensor]:
        """`[N, ...]` values to one `[N, *shape]` tensor per part."""
        encoded = [field.encode(value) for field, value in self._with_fields(values)]
        images, vectors = encoded[: self._images], encoded[self._images :]
        return [*images, tf.concat(vectors, 1)] if vectors else images

    def vector(self, values: Nest) -> tf.Tensor:
        """`[N, ...]` values to one `[N, D]` tensor."""
        return tf.concat([tf.keras.backend.batch_flatten(part) for part in self(values)], 1)

    def observe(self, values: Nest, valid: tf.Tensor | None = None) -> None:
        """Updates the statistics that standardise numbers."""
        for field, value in self._with_fields(values):
            field.observe(value, valid)

    def observe_arrivals(self, observation: Nest, step_type: tf.Tensor) -> None:
        """Observes the states that the transitions of a `[B, T + 1]` rollout led to."""
        self.observe(merge_time(time_slice(observation, 1)), merge_time(within_episode(step_type)))

    def log_prob(self, parameters: list[tf.Tensor], values: Nest) -> tf.Tensor:
        """`[N]` log-likelihood of the values, given logits or means shaped like the parts."""
        per_field = list(parameters[: self._images])
        if self._widths:
            per_field += tf.split(parameters[-1], list(self._widths), 1)
        terms = [
            field.log_prob(given, value)
            for given, (field, value) in zip(per_field, self._with_fields(values), strict=True)
        ]
        return tf.add_n([tf.reduce_sum(term, list(range(1, term.shape.rank))) for term in terms])


class StandardisedFeatures(Features):
    """Standardises bits and one-hot codes too, so a rare one stands out from those always on."""

    def __init__(self, spec: Nest) -> None:
        super().__init__(spec)
        self._moments = RunningMoments(self.shapes[-1], 100_000) if self._widths else None

    def __call__(self, values: Nest) -> list[tf.Tensor]:
        parts = super().__call__(values)
        if self._moments:
            scale = tf.math.rsqrt(self._moments.variance + 0.01)
            parts[-1] = tf.clip_by_value((parts[-1] - self._moments.mean) * scale, -5.0, 5.0)
        return parts

    def observe(self, values: Nest, valid: tf.Tensor | None = None) -> None:
        super().observe(values, valid)
        if self._moments:
            self._moments.update(super().__call__(values)[-1], valid)

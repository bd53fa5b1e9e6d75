import numpy as np
import pytest
import tensorflow as tf
from fakes import ACTION, STATE, Count, random_transitions

from scme_tf import CuriosityWrapper, GymnasiumEnvironment, UsageError


@pytest.mark.parametrize("batch_size", [3, 256])
def test_a_count_sees_each_transition_once_and_is_checkpointed(batch_size, tmp_path):
    cells = tf.one_hot([[4, 0, 0, 0, 1, 2]], 5)
    batch = random_transitions(1, 5, valid=[[True] * 4 + [False]])._replace(observation=cells)
    model = Count(STATE, ACTION, weight=1.0, batch_size=batch_size)
    loss, bonus = model.learn_and_pay(batch, tf.zeros([1, 5]))
    assert loss == 0 and not any(name.startswith("loss/") for name in model.metrics())
    np.testing.assert_allclose(bonus[0], [*[-(3**-0.5)] * 3, 3**0.5, 0], rtol=1e-3)

    restored = Count(STATE, ACTION)
    restored.build()
    path = tf.train.Checkpoint(model).write(str(tmp_path / "model"))
    tf.train.Checkpoint(restored).read(path).assert_consumed()
    np.testing.assert_array_equal(restored.counts, [3, 1, 0, 0, 0])


def test_the_wrapper_keeps_a_count_up():
    env = GymnasiumEnvironment("CartPole-v1", seed=0)
    model = Count(env.observation_spec(), env.action_spec())
    env = CuriosityWrapper(env, model, train_every=3)
    env.reset()
    for action in (0, 1, 0, 1, 0, 1):
        env.step(action)
    assert np.sum(model.counts) == 6 and env.bonus != 0


def test_a_bonus_term_that_is_no_loss_is_named():
    class Misnamed(Count):
        bonus_term = "error"

    with pytest.raises(UsageError, match="bonus_term is 'error'"):
        Misnamed(STATE, ACTION).build()

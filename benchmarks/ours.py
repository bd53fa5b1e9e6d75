"""Our side of each comparison, set up to do the same work as the peer."""
# ruff: noqa: E402

from scme_tf.runs import runtime

runtime.import_quietly()
runtime.use_threads(1)

# isort: split
import itertools
import random
import sys
import tempfile
from pathlib import Path

import gin
import gymnasium
import numpy as np
import shared
import tensorflow as tf

import scme_tf
from scme_tf.common.compilation import compiled
from scme_tf.environments.spaces import spec_of
from scme_tf.experiments import sweep
from scme_tf.runs.choices import Choices
from scme_tf.runs.gin_table import GinTable
from scme_tf.runs.trainer import Trainer

# RLeXplore's sizes.
SIZES = {
    "icm": {"feature_size": 128, "hidden": (256,), "head_hidden": (256,)},
    "e3b": {"feature_size": 128, "hidden": (256,), "head_hidden": (256,)},
    "rnd": {"feature_size": 128, "hidden": (256,), "head_hidden": ()},
}


def trainer_for(env, agent="dqn", method="none", *bindings):
    choices = Choices(env, agent, method, data_dir=shared.DATA_DIR, gin_params=bindings)
    return Trainer(GinTable(choices.resolve()))


def learning(trainer, unit, amount):
    def work():
        start = trainer.loop.used[unit]
        while trainer.loop.used[unit] - start < amount:
            trainer.loop.iterate()
        return trainer.loop.used[unit] - start

    return work


def dialogue_dqn(environments):
    """Collects 320 steps between two calls that update, as the default of 40 environments does."""
    loop = [f"environments = {environments}", f"rollout_steps = {320 // int(environments)}"]
    trainer = trainer_for(shared.DIALOGUE, "dqn", "none", *(f"OffPolicyLoop.{b}" for b in loop))
    return learning(trainer, "episodes", 500)


def dqn():
    agent = [
        "hidden = (300, 100)",
        "double = False",
        "huber = True",
        "n_steps = 1",
        "epsilon = 0.05",
        "gap_weight = 0",
    ]
    loop = ["updates = 0.0625", "replay_capacity = 6000", "warm_up_steps = 640"]
    bindings = [f"dqn.{b}" for b in agent] + [f"OffPolicyLoop.{b}" for b in loop]
    return learning(trainer_for("Beliefs-v0", "dqn", "none", *bindings), "steps", 6400)


def ppo_cartpole(environments):
    loop = [
        f"OnPolicyLoop.environments = {environments}",
        f"OnPolicyLoop.rollout_steps = {2048 // int(environments)}",
    ]
    return learning(
        trainer_for("CartPole-v1", "ppo", "none", "PPO.batch_size = 64", *loop), "steps", 6000
    )


def ppo_minigrid(method):
    sizes = [f"{method.upper()}.{name} = {value}" for name, value in SIZES[method].items()]
    return learning(
        trainer_for("Untimed-v0", "ppo", method, "PPO.epochs = 4", *sizes), "steps", 4000
    )


def default_run(env, agent, method):
    return learning(trainer_for(env, agent, method), "steps", 1200 if agent == "sac" else 16_000)


def recurrent_ppo():
    return learning(trainer_for("Untimed-v0", "recurrent-ppo"), "steps", 8000)


@gin.register
def nature_cnn(*widths):
    """The peers' convolutions (Mnih et al. 2015), in place of our smaller ones."""
    layers = tf.keras.layers
    sizes = (32, 8, 4), (64, 4, 2), (64, 3, 1)
    stack = [layers.Conv2D(*size, activation="relu") for size in sizes]
    return tf.keras.Sequential(
        [*stack, layers.Flatten(), *(layers.Dense(w, "relu") for w in widths)]
    )


def ppo_atari():
    sizes = [f"RND.{name} = {value}" for name, value in SIZES["rnd"].items()]
    encoders = ["PPO.encoder = @policy_cnn()", "RND.encoder = @nature_cnn()"]
    gin.register("policy_cnn")(lambda: nature_cnn(512))
    return learning(trainer_for("ALE/Pong-v5", "ppo", "rnd", *sizes, *encoders), "steps", 1000)


def sac_process(env):
    """With its ten evaluations, its checkpoint and its export, which the peer does without."""
    flags = [f"--env={env}", "--agent=sac", "--curiosity=none", f"--steps={shared.PROCESS_STEPS}"]
    flags.append("--gin_param=OffPolicyLoop.updates=1.0")  # As many as the peer makes.
    in_new_folder = 'folder=$(mktemp -d); "$@" --root_dir="$folder" && rm -r "$folder"'
    command = Path(sys.executable).with_name("scme-train")
    return shared.whole_process("sh", "-c", in_new_folder, "sh", command, *flags)


def bonus(method, kind):
    options = SIZES[method] | ({"encoder": nature_cnn()} if kind == "images" else {})
    specs = spec_of(shared.OBSERVATIONS[kind]), spec_of(gymnasium.spaces.Discrete(7))
    model = getattr(scme_tf, method.upper())(*specs, **options)
    model.build()

    def learn_and_pay(observations, actions, ends, memory):
        novelty, memory = model.novelty(observations[:, 1:], ends, memory)
        transitions = scme_tf.Transitions(observations, actions, ~ends, novelty)
        return model.learn_and_pay(transitions, tf.zeros(ends.shape))[1], memory

    function, count = compiled(learn_and_pay, xla=kind == "floats"), 1 if kind == "images" else 10
    inputs = [*map(tf.constant, shared.random_rollout(kind)), model.initial_memory(16)]

    def work():
        for _ in range(count):
            function(*inputs)[0].numpy()
        return count

    return work


def updating(trainer, steps):
    loop = trainer.loop
    while loop.used["steps"] < steps:
        loop.iterate()
    return lambda: 300 * bool(np.isfinite(loop._update_many(tf.constant(300))))


def update(method):
    return updating(trainer_for(shared.DIALOGUE, "dqn", method), 6000)


def sac_update():
    return updating(trainer_for("Pendulum-v1", "sac"), 1000)


def run_in_sweep():
    seeds = itertools.count()

    def work():
        with tempfile.TemporaryDirectory() as folder:
            axes = {"envs": [shared.DIALOGUE], "methods": ["scme-mi"], "seeds": [next(seeds)]}
            (job,) = sweep.plan(folder, Choices(data_dir=shared.DATA_DIR), agents=["dqn"], **axes)
            assert sweep.execute(job) is None
        return 10_000

    return work


def simulator():
    env = gymnasium.make(
        "scme_tf.dialogue:Dialogue-v0", setting=3, domain=shared.DOMAIN, data_dir=shared.DATA_DIR
    )
    env.reset(seed=0)

    def work():
        observation, _ = env.reset()
        for _ in range(40_000):
            allowed = observation["mask"].nonzero()[0]
            observation, _, ended, _, _ = env.step(allowed[int(random.random() * len(allowed))])
            if ended:
                observation, _ = env.reset()
        return 40_000

    return work


if __name__ == "__main__":
    shared.serve(globals())

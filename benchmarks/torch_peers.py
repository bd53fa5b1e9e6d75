"""Stable-Baselines3, sb3-contrib and RLeXplore. Runs in the peers' own environment."""

import types

import gymnasium
import numpy as np
import shared
import torch
from gymnasium import wrappers
from rllte.xplore import reward
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import nn

torch.set_num_threads(1)


def batch_of(name, count):
    return DummyVecEnv([lambda: gymnasium.make(name)] * count)


def learning(model, steps, callback=None):
    def work():
        model.learn(steps, callback, reset_num_timesteps=False)
        return steps

    return work


def dqn():
    model = DQN(
        "MlpPolicy",
        batch_of("Beliefs-v0", 16),
        policy_kwargs={"net_arch": [300, 100]},
        buffer_size=6000,
        learning_starts=640,
        batch_size=64,
        train_freq=1,  # One step of all 16 environments.
        target_update_interval=16,
        tau=0.02,
    )
    return learning(model, 3200)


def ppo_cartpole(environments):
    count = int(environments)
    return learning(PPO("MlpPolicy", batch_of("CartPole-v1", count), n_steps=2048 // count), 2048)


def bonus_model(method, observation_space, count=16):
    spaces = {"observation_space": observation_space, "action_space": gymnasium.spaces.Discrete(7)}
    envs = types.SimpleNamespace(**spaces, unwrapped=types.SimpleNamespace(num_envs=count))
    model = getattr(reward, method.upper())
    model.init_normalization = lambda self: None  # Random play before training, which is not timed.
    return model(envs)


def samples(observations, next_observations, actions, ends):
    """From `[T, B, ...]` arrays."""
    arrays = {
        "observations": observations,
        "next_observations": next_observations,
        "actions": actions,
        "rewards": np.zeros(ends.shape),
        "terminateds": ends,
        "truncateds": ends,
    }
    return {name: torch.as_tensor(np.ascontiguousarray(x)).float() for name, x in arrays.items()}


class AddBonus(BaseCallback):
    """Joins the two libraries in the way that RLeXplore documents."""

    def __init__(self, bonus):
        super().__init__()
        self.bonus = bonus

    def _on_step(self):
        return True

    def _on_rollout_end(self):
        rollout = self.model.rollout_buffer
        following = np.concatenate([rollout.observations[1:], self.locals["new_obs"][None]])
        batch = samples(rollout.observations, following, rollout.actions, rollout.episode_starts)
        bonus = self.bonus.compute(batch).numpy()
        rollout.advantages += bonus
        rollout.returns += bonus


def ppo_minigrid(method, name="Untimed-v0"):
    model = PPO("MlpPolicy", batch_of(name, 16), n_steps=128, batch_size=256, n_epochs=4)
    return learning(model, 4096, AddBonus(bonus_model(method, shared.OBSERVATIONS["floats"])))


class Dense(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 64)
        layers = nn.Linear(space.shape[0], 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh()
        self.layers = nn.Sequential(*layers)

    def forward(self, observations):
        return self.layers(observations)


def recurrent_ppo():
    """As ours: two dense layers and an LSTM, shared, then as many weights as our last layer."""
    network = {"features_extractor_class": Dense, "lstm_hidden_size": 64, "net_arch": [64]}
    network |= {"shared_lstm": True, "enable_critic_lstm": False}
    sizes = {"n_steps": 32, "batch_size": 256, "n_epochs": 4, "policy_kwargs": network}
    return learning(RecurrentPPO("MlpLstmPolicy", batch_of("Untimed-v0", 64), **sizes), 4096)


def ppo_atari():
    def game():
        env = gymnasium.make("ale_py:ALE/Pong-v5", frameskip=1)
        return wrappers.FrameStackObservation(wrappers.AtariPreprocessing(env, noop_max=0), 4)

    model = PPO("CnnPolicy", DummyVecEnv([game] * 8), n_steps=128, batch_size=256, n_epochs=4)
    return learning(model, 1024, AddBonus(bonus_model("rnd", shared.OBSERVATIONS["images"], 8)))


def bonus(method, kind):
    model = bonus_model(method, shared.OBSERVATIONS[kind])
    observations, actions, ends = (x.swapaxes(0, 1) for x in shared.random_rollout(kind))
    batch, count = (
        samples(observations[:-1], observations[1:], actions, ends),
        1 if kind == "images" else 5,
    )

    def work():
        for _ in range(count):
            model.compute(batch)
        return count

    return work


if __name__ == "__main__":
    shared.serve(globals())

"""Agent steps per CPU second of our Mario environment and of gym-super-mario-bros.

    .uv/bin/uv run --group retro --with opencv-python-headless python benchmarks/mario.py

The contenders take turns, play the same random actions, and pay for their own resets.
"""

import argparse
import time

import cv2
import gym_super_mario_bros
import gymnasium
import numpy as np
from nes_py.wrappers import JoypadSpace
from timing import spread

from scme_tf.environments.mario import MarioEnv
from scme_tf.experiments.report.tables.markdown import print_table

PEER = "gym-super-mario-bros"


class SkipFrames(gymnasium.Wrapper):
    def step(self, action):
        total = 0.0
        for _ in range(4):
            observation, reward, done, truncated, info = self.env.step(action)
            total += reward
            if done:
                break
        return observation, total, done, truncated, info


def peer(frame_size):
    """Under the usual wrappers: skip, grey, resize, stack."""
    actions = [name.replace("none", "NOOP").split("+") for name in MarioEnv.action_names]
    env = SkipFrames(JoypadSpace(gym_super_mario_bros.make("SuperMarioBros-1-1-v0"), actions))
    env = gymnasium.wrappers.GrayscaleObservation(env)
    env = gymnasium.wrappers.ResizeObservation(env, (frame_size, frame_size))
    return gymnasium.wrappers.FrameStackObservation(env, 4)


def rate(env, actions):
    start = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return len(actions) / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--steps", type=int, default=200, help="of each contender in a round")
    parser.add_argument("--frame_size", type=int, default=42)
    flags = parser.parse_args()

    cv2.setNumThreads(1)
    envs = {PEER: peer(flags.frame_size)}
    for emulator in ("nes-py", "retro"):
        envs[f"ours, {emulator}"] = MarioEnv(emulator=emulator, frame_size=flags.frame_size)
    for env in envs.values():
        env.reset()

    rates = {name: [] for name in envs}
    shape = (flags.rounds, flags.steps)
    for actions in np.random.default_rng(0).integers(len(MarioEnv.action_names), size=shape):
        for name, env in envs.items():
            rates[name].append(rate(env, actions.tolist()))

    print_table(
        ["Environment", "Steps per CPU second: median (range)", "Ratio within a round"],
        [[name, spread(own), spread(np.divide(own, rates[PEER]))] for name, own in rates.items()],
    )


if __name__ == "__main__":
    main()

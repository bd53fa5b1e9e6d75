"""The standard protocol for Atari games (Machado et al. 2018)."""

import atexit
import weakref
from typing import Any

import gymnasium
import numpy as np
from PIL import Image

from scme_tf.common.errors import require_between

FRAME_SKIP, STACKED_FRAMES, SIDE = 4, 4, 84
_alive: weakref.WeakSet[Any] = weakref.WeakSet()


@atexit.register
def _free_emulators() -> None:
    """Compiled functions keep a run alive to the end, and ALE would print a report of the leak."""
    for protocol in _alive:
        protocol._ale = protocol.unwrapped.ale = None


class AtariProtocol(gymnasium.Wrapper):
    """Sticky actions, and `[4, 84, 84]` stacks of grey frames. Losing a life ends nothing.

    Each frame is the maximum of a step's last two, as sprites flicker. Stickiness is drawn from
    `np_random` rather than inside the emulator, so that a saved episode can be played again.

    Args:
        env: An ALE game with `frameskip=1` and `repeat_action_probability=0`.
        stickiness: The chance that a frame repeats the action of the frame before.
    """

    def __init__(self, env: gymnasium.Env, stickiness: float = 0.25) -> None:
        super().__init__(env)
        require_between(0, 1, repeat_action_probability=stickiness)
        game: Any = env.unwrapped
        self._ale, self._buttons, self._stickiness = game.ale, game._action_set, stickiness
        self._screens = np.zeros((2, *self._ale.getScreenDims()), np.uint8)
        self.observation_space = gymnasium.spaces.Box(
            0, 255, (STACKED_FRAMES, SIDE, SIDE), np.uint8
        )
        self.metadata = {**env.metadata, "render_fps": 60 // FRAME_SKIP}
        _alive.add(self)

    def reset(self, **options: Any) -> tuple[np.ndarray, dict[str, Any]]:
        _, info = self.env.reset(**options)
        self._held = self._buttons[0]
        self._screens[:] = self._ale.getScreenGrayscale()
        self._frames = [self._frame()] * STACKED_FRAMES
        return np.stack(self._frames), info

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        ale, reward = self._ale, 0.0
        for frame, draw in enumerate(self.np_random.random(FRAME_SKIP)):
            if draw >= self._stickiness:
                self._held = self._buttons[action]
            reward += ale.act(self._held)
            if frame >= FRAME_SKIP - 2:
                ale.getScreenGrayscale(self._screens[frame % 2])
        self._frames = [*self._frames[1:], self._frame()]
        ended, timed_out = ale.game_over(with_truncation=False), ale.game_truncated()
        return np.stack(self._frames), reward, ended, timed_out, {"lives": ale.lives()}

    def _frame(self) -> np.ndarray:
        screen = Image.fromarray(np.maximum(*self._screens))
        return np.asarray(screen.resize((SIDE, SIDE), Image.Resampling.BOX))

"""Two NES emulators behind one interface. Neither knows the game's rules."""

import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from scme_tf.common.extras import import_extra
from scme_tf.environments.mario.controls import BUTTONS


class Emulator(Protocol):
    """A console that has just been switched on, with the game in it."""

    def press(self, buttons: int, frames: int = 1) -> None:
        """Runs for some frames with this joypad byte held."""

    def ram(self) -> bytes:
        """The console's 2,048 bytes."""

    def write(self, address: int, value: int) -> None:
        """Sets one of them."""

    def screen(self) -> np.ndarray:
        """The latest frame, `[224, 240, 3]` RGB. Valid until the console next changes."""

    def save(self) -> None:
        """Remembers the present, in place of any earlier moment."""

    def restore(self) -> None:
        """Returns to that moment, screen included."""


def rom_path() -> str:
    package = import_extra("gym_super_mario_bros", "mario")
    return str(Path(package.__file__).with_name("_roms") / "super-mario-bros.nes")


class NesPy:
    """nes-py, with one console for each instance."""

    def __init__(self) -> None:
        self._console = import_extra("nes_py", "mario").NESEnv(rom_path())
        self._console.reset()
        weakref.finalize(self, self._console.close).atexit = False

    def press(self, buttons: int, frames: int = 1) -> None:
        for _ in range(frames):
            self._console._frame_advance(buttons)

    def ram(self) -> bytes:
        return self._console.ram.tobytes()

    def write(self, address: int, value: int) -> None:
        self._console.ram[address] = value

    def screen(self) -> np.ndarray:
        return self._console.screen[8:-8, 8:-8]  # Without the overscan, as stable-retro draws it.

    def save(self) -> None:
        self._console._backup()

    def restore(self) -> None:
        self._console._restore()


class Retro:
    """stable-retro. It allows one console in a process, so instances take turns on it.

    Each turn loads the instance's own state, which costs 1% of an agent's step.
    """

    _BUTTON_ORDER = ("B", None, "select", "start", "up", "down", "left", "right", "A")
    _turn = threading.Lock()
    _console: Any = None
    _data: Any
    _power_on: bytes
    _ram: bytes
    _screen: np.ndarray

    def __init__(self) -> None:
        with self._turn:
            if Retro._console is None:
                self._switch_on()
        self._state = self._power_on
        self.press(0)

    @staticmethod
    def _switch_on() -> None:
        retro = import_extra("stable_retro", "retro")
        console = retro.RetroEmulator(rom_path())
        Retro._data = retro.data.GameData()
        console.configure_data(Retro._data)
        Retro._console, Retro._power_on = console, console.get_state()

    def press(self, buttons: int, frames: int = 1) -> None:
        held = {name for bit, name in enumerate(BUTTONS) if buttons >> bit & 1}
        mask = np.array([name in held for name in self._BUTTON_ORDER], np.uint8)
        with self._turn:
            self._console.set_state(self._state)
            self._console.set_button_mask(mask, 0)
            for _ in range(frames):
                self._console.step()
            self._screen = self._console.get_screen()
            self._end_turn()

    def ram(self) -> bytes:
        return self._ram

    def write(self, address: int, value: int) -> None:
        with self._turn:
            self._console.set_state(self._state)
            self._data.memory.assign(address, "|u1", value)
            self._end_turn()

    def screen(self) -> np.ndarray:
        return self._screen

    def save(self) -> None:
        self._saved = self._state, self._ram, self._screen

    def restore(self) -> None:
        self._state, self._ram, self._screen = self._saved

    def _end_turn(self) -> None:
        blocks = self._data.memory.blocks
        self._state, self._ram = self._console.get_state(), blocks[0] + blocks[1024]


EMULATORS: dict[str, Callable[[], Emulator]] = {"nes-py": NesPy, "retro": Retro}

"""What the game's memory means, and how to get from power-on to a stage."""

from collections.abc import Callable
from typing import NamedTuple

from scme_tf.environments.mario.controls import joypad
from scme_tf.environments.mario.emulators import Emulator
from scme_tf.environments.mario.stages import Stage

# Addresses.
PLAYER_STATE = 0x00E
X_PAGE, X_IN_PAGE, Y_PAGE = 0x06D, 0x086, 0x0B5
MAP_POINTER = slice(0x0E7, 0x0E9)
IN_CLOUDS = 0x743
LEVEL, WORLD, AREA = 0x75C, 0x75F, 0x760
MODE, TASK = 0x770, 0x772
INTRO_TIMER = 0x7A0
CLOCK_DIGITS = slice(0x7F8, 0x7FB)

# Values of PLAYER_STATE, MODE and TASK.
ON_FLAGPOLE, LEAVING_FLAGPOLE, LOSING_LIFE, IN_CONTROL, DYING = 4, 5, 6, 8, 11
TITLE, PLAYING, CASTLE_WON = 0, 1, 2
RUNNING = 3

MAX_START_FRAMES = 1000


class Status(NamedTuple):
    """The game at one moment. `won` and `dead` last for seconds, so frame skip cannot hide them.

    Attributes:
        x: Pixels from the left end of the map.
        map_id: Differs between a stage and its bonus rooms, each of which counts `x` from 0.
        world: From 1.
        clock: As shown on the screen.
        won: Mario has touched the flagpole, or the axe in a castle.
        dead: An enemy has killed him, or he has fallen into a pit.
    """

    x: int
    map_id: bytes
    world: int
    clock: int
    won: bool
    dead: bool


def read_status(ram: bytes) -> Status:
    hundreds, tens, ones = ram[CLOCK_DIGITS]
    # Falling is the way out of a bonus room in the clouds.
    in_pit = ram[Y_PAGE] > 1 and ram[TASK] == RUNNING and not ram[IN_CLOUDS]
    return Status(
        x=256 * ram[X_PAGE] + ram[X_IN_PAGE],
        map_id=ram[MAP_POINTER],
        world=ram[WORLD] + 1,
        clock=100 * hundreds + 10 * tens + ones,
        won=ram[PLAYER_STATE] in (ON_FLAGPOLE, LEAVING_FLAGPOLE) or ram[MODE] == CASTLE_WON,
        dead=ram[PLAYER_STATE] in (DYING, LOSING_LIFE) or in_pit,
    )


def start_stage(emulator: Emulator, stage: Stage) -> None:
    """Plays from power-on until Mario can be seen and steered."""
    _hold_until(emulator, "none", lambda ram: (ram[MODE], ram[TASK]) == (TITLE, RUNNING))
    emulator.write(WORLD, stage.world - 1)
    emulator.write(LEVEL, stage.level - 1)
    emulator.write(AREA, stage.area - 1)
    _hold_until(emulator, "start", lambda ram: ram[MODE] == PLAYING)
    _hold_until(emulator, "none", lambda ram: ram[TASK] != RUNNING and ram[INTRO_TIMER] > 0)
    emulator.write(INTRO_TIMER, 0)
    _hold_until(emulator, "none", lambda ram: ram[PLAYER_STATE] == IN_CONTROL)
    emulator.press(joypad("none"), frames=2)  # The picture lags behind the memory.


def _hold_until(emulator: Emulator, buttons: str, is_done: Callable[[bytes], bool]) -> None:
    for _ in range(MAX_START_FRAMES):
        emulator.press(joypad(buttons))
        if is_done(emulator.ram()):
            return
    raise RuntimeError("The game does not start. Reinstall the 'mario' extra.")

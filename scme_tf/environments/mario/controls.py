"""The joypad, and the actions that an agent has on it."""

BUTTONS = ("A", "B", "select", "start", "up", "down", "left", "right")  # Lowest bit first.

# Trained policies depend on this order.
ACTION_NAMES = (
    *("none", "up", "down"),
    *("left", "left+A", "left+B", "left+A+B"),
    *("right", "right+A", "right+B", "right+A+B"),
    *("A", "B", "A+B"),
)


def joypad(name: str) -> int:
    """The byte that the console reads for buttons such as `right+A`, or for `none`."""
    if name == "none":
        return 0
    return sum(1 << BUTTONS.index(button) for button in name.split("+"))

"""What an environment's name says about it. Imports nothing heavy."""

NOISY_TV = "noisy-tv/"
GOAL_TASKS = ("MountainCar-v0", "MountainCarContinuous-v0", "Acrobot-v1")  # Only a goal ends these.
FAMILIES = {
    "dialogue/": "dialogue",
    "Dialogue-v": "dialogue",
    "mario/": "mario",
    "Mario-v": "mario",
    "MiniGrid-": "minigrid",
    "BabyAI-": "minigrid",
}


def family_of(name: str) -> str:
    """The family whose gin file configures this environment."""
    bare = name.removeprefix(NOISY_TV).rpartition(":")[2]
    return next((FAMILIES[prefix] for prefix in FAMILIES if bare.startswith(prefix)), "gymnasium")

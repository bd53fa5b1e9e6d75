"""Defaults that follow from a task's spaces."""

import pytest
import toy_tasks
from gymnasium import spaces


def image(*shape):
    return spaces.Box(0, 255, shape, "uint8")


def seeing(space):
    return lambda: toy_tasks.Noise(space, spaces.Discrete(2))


@pytest.mark.parametrize(
    ("space", "settings", "expected"),
    [
        (image(4, 16, 128), {}, ["PPO", "Frontier"]),
        (spaces.Dict(view=image(16, 16, 3)), {"scme_tf.PPO.hidden": (8,)}, ["Frontier"]),
        (image(16, 16, 3), {"Frontier.encoder": None}, ["PPO"]),
        (spaces.Dict(view=image(16, 16, 3), keys=spaces.Discrete(3)), {}, []),
        (image(16, 129, 3), {}, []),
        (image(15, 16, 3), {}, []),
    ],
)
def test_one_small_image_gets_the_pixel_encoder_unless_a_network_is_chosen(
    trainer, space, settings, expected
):
    spec = trainer(env=seeing(space), agent="ppo", settings=settings).spec
    chosen = [name for name in ("PPO", "Frontier") if spec.get(f"{name}.encoder")]
    assert chosen == expected


def test_a_run_on_an_image_continues_with_the_encoder_that_it_got(train):
    choices = {"env": seeing(image(16, 16, 3)), "agent": "a2c", "curiosity": "none"}
    train(**choices, steps=300)
    folder = train(**choices, steps=600)
    assert folder.read_spec().texts["ActorCriticAgent.encoder"] == "@pixel_encoder()"


@pytest.mark.parametrize(
    ("env", "agent", "fade"), [("Reach", "ppo", 300), ("Reach", "sac", 100), ("Corridor", "ppo", 2)]
)
def test_with_goals_the_bonus_fades_faster_unless_the_agent_has_a_rate(trainer, env, agent, fade):
    assert trainer(env=f"toy_tasks:{env}-v0", agent=agent).spec.get("Frontier.fade") == fade

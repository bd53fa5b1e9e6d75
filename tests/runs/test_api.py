"""`train` and `load`, as a notebook or a script uses them."""

import argparse
import json
import random
import re
import shutil
import signal
import threading
import zlib
from pathlib import Path

import gin
import gymnasium
import numpy as np
import pytest
import tensorflow as tf
import toy_tasks
from minigrid.envs import EmptyEnv

import scme_tf
from scme_tf import UsageError
from scme_tf.runs.digests import digest
from scme_tf.runs.folder import RunFolder

SMALL = {"Evaluation.count": 4, "Evaluation.episodes": 3, "OnPolicyLoop.rollout_steps": 8}


@pytest.fixture
def quick(tmp_path):
    def run(env="CartPole-v1", name="run", settings=(), **more):
        more = {"agent": "a2c", "curiosity": None, "steps": 1000} | more
        return scme_tf.train(env, root_dir=tmp_path / name, settings=SMALL | dict(settings), **more)

    return run


def outcome(run):
    (checkpoint,) = RunFolder(run.root_dir).checkpoint_folders()
    reader = tf.train.load_checkpoint(str(checkpoint / "model"))
    names = [name for name in reader.get_variable_to_shape_map() if "/" in name]
    weights = {name: zlib.crc32(reader.get_tensor(name).tobytes()) for name in names}
    return [line | {"seconds": 0} for line in run.metrics], weights


@gin.configurable
class Gauge(toy_tasks.Corridor):
    def __init__(self, length=3):
        super().__init__(length)

    def step(self, action):
        observation, _, *rest = super().step(action)
        return observation, wage(), *rest


@gin.configurable
def wage(amount=1.0):
    return amount


def test_the_readmes_notebook_example(tmp_path, monkeypatch):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    cell = next(
        block for block in re.findall(r"(?s)```python\n(.*?)```", readme) if "class " in block
    )
    monkeypatch.chdir(tmp_path)
    exec(cell, names := {"__name__": "__main__"})
    run = names["run"]
    assert run.evaluate()["success"] == 1 and (tmp_path / "policy.tflite").exists()
    assert run.root_dir.parent == tmp_path / "runs"


def test_a_run_inside_another_changes_neither_nor_the_callers_state(quick):
    inner = {
        "env": "toy_tasks:Careless-v0",
        "seed": 3,
        "settings": {"ActorCriticAgent.hidden": [5]},
    }
    outer = {"env": "toy_tasks:Careless-v0", "curiosity": "rnd", "settings": {"RND.hidden": [7]}}
    alone = [outcome(quick(name=name, **run)) for name, run in (("a", inner), ("b", outer))]

    gin.parse_config("RND.hidden = [99]\nActorCriticAgent.discount = 0.1\nwage.amount = 5")
    gin.finalize()
    random.seed(1)
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    before, nested, drawn = gin.config_str(), [], []

    def interfere(line):
        assert gin.config_str() == before
        drawn.append(random.random())
        np.random.seed(0)
        nested[:] = nested or [quick(name="c", **inner)]

    run = quick(name="d", on_evaluation=interfere, **outer)
    assert [outcome(*nested), outcome(run)] == alone
    assert gin.config_str() == before and gin.config_is_locked()
    own = random.Random(1)
    assert drawn == [own.random() for _ in range(4)]
    assert handlers == [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]


def test_runs_in_threads_match_their_solo_runs(quick):
    def run(name, width):
        return outcome(quick(name=name, settings={"ActorCriticAgent.hidden": [width]}))

    found = {}
    threads = [
        threading.Thread(target=lambda w=w: found.update({w: run(f"thread{w}", w)})) for w in (3, 4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found[3] == run("solo", 3) != found[4]


def test_the_callers_bindings_of_their_own_configurables_are_part_of_the_run(quick):
    gin.parse_config("Gauge.length = 4\nwage.amount = 2.5")
    run = quick(Gauge)
    gin.clear_config()
    assert run.evaluation["return"] == 10 and run.spec.get("wage.amount") == 2.5
    assert scme_tf.load(run.root_dir, Gauge).evaluate() == run.evaluation == run.evaluate()


def test_returning_false_ends_the_run_in_good_order_and_it_can_go_on(quick):
    seen = []
    stopped = quick(on_evaluation=lambda line: seen.append(line) or np.less(len(seen), 2))
    assert stopped.metrics == seen and len(seen) == 2
    assert json.loads((stopped.root_dir / "result.json").read_text())["stopped"]
    assert stopped.evaluate() == stopped.evaluation
    assert quick().metrics == seen
    assert quick(steps=2e3).metrics[:2] == seen and stopped.evaluate() == stopped.evaluation


@pytest.mark.parametrize(
    ("stop", "error"),
    [
        (lambda: 1 / 0, ZeroDivisionError),
        (lambda: signal.default_int_handler(2, None), KeyboardInterrupt),
    ],
)
def test_an_exception_in_the_callback_reaches_the_caller_after_a_save(quick, tmp_path, stop, error):
    with pytest.raises(error):
        quick(on_evaluation=lambda line: stop())
    unfinished = scme_tf.load(tmp_path / "run")
    assert len(unfinished.metrics) == 1 and unfinished.evaluate() == unfinished.evaluation


@pytest.mark.parametrize("name", ["Nested", "Continuous", "Masked"])
def test_a_policy_needs_no_environment_and_plays_as_the_evaluation_does(quick, tmp_path, name):
    run = quick(lambda: gymnasium.make(f"{name}-v0"))
    taken = []

    class Recorded(gymnasium.Wrapper):
        def reset(self, **options):
            self.seen = self.env.reset(**options)
            return self.seen

        def step(self, action):
            taken.append((self.seen, action))
            observation, *rest, info = self.env.step(action)
            self.seen = observation, info
            return observation, *rest, info

    again = scme_tf.load(run.root_dir, lambda: Recorded(gymnasium.make(f"{name}-v0")))
    again.make_env()
    taken.clear()
    again.evaluate()
    alone = scme_tf.load(run.root_dir)
    for seen, action in taken:
        assert alone.policy(*seen) in run.make_env().action_space
        np.testing.assert_allclose(alone.policy(*seen), action, atol=1e-5)
    assert (alone.export(tmp_path / "out") / "saved_model.pb").exists()
    with pytest.raises(UsageError, match=r"given in Python.*load\(folder, env="):
        alone.evaluate()
    with pytest.raises(UsageError, match="mask in the info" if name == "Masked" else "observation"):
        alone.policy(np.zeros(9))


def test_a_recurrent_policy_remembers_until_it_is_reset(quick):
    lstm = {"ActorCriticAgent.lstm_size": 8, "ActorCriticAgent.learning_rate": 0.02}
    policy = quick(toy_tasks.Recall, settings=lstm, steps=15_000).policy
    for cue in (0, 1, 1, 0):
        policy.reset()
        assert [policy(seen) for seen in (cue, 2, 2)][-1] == cue


def test_settings_take_classes_networks_and_references(quick):
    class Lazy(scme_tf.RND):
        pass

    encoder = tf.keras.Sequential([tf.keras.layers.Dense(4, input_shape=[4])])
    before = encoder.get_weights()
    settings = {"ActorCriticAgent.encoder": encoder, "Curiosity.weight": np.float64(0.125)}
    run = quick(curiosity=Lazy, settings=settings)
    np.testing.assert_equal(encoder.get_weights(), before)
    assert run.spec.get("Curiosity.weight") == 0.125 and run.evaluate() == run.evaluation
    with pytest.raises(UsageError, match="ActorCriticAgent.encoder was given in Python"):
        scme_tf.load(run.root_dir).evaluate()
    assert scme_tf.load(run.root_dir, settings=settings).evaluate() == run.evaluation


def test_an_environment_from_python_gets_its_familys_defaults(trainer):
    class Room(EmptyEnv):
        pass

    built = trainer(env=Room, agent="a2c", curiosity="none")
    assert (
        built.spec.get("Evaluation.sample") and "mission" in built.model.time_step_spec.observation
    )


def test_the_best_policy_is_kept_beside_the_last(quick, tmp_path):
    class Fading(toy_tasks.Corridor):
        pay = 1.0

        def step(self, action):
            observation, _, *rest = super().step(action)
            return observation, Fading.pay * action, *rest

    def turn(line):
        Fading.pay = -1.0

    eager = {"ActorCriticAgent.learning_rate": 0.02, "ActorCriticAgent.entropy_weight": 0.3}
    run = quick(Fading, settings=eager, steps=12_000, on_evaluation=turn)
    best = scme_tf.load(run.root_dir, best=True)
    assert (best.evaluation["return"], run.evaluation["return"]) == (3, 0)
    for folder, same, action in (("best", best, 1), ("policy", run, 0)):
        served = tf.saved_model.load(str(run.root_dir / folder))
        seen = tf.constant([[1.0]])
        assert served.signatures["serving_default"](observation=seen)["action"] == action
        assert same.policy([1.0]) == action

    shutil.rmtree(run.root_dir / "checkpoints")
    assert scme_tf.load(run.root_dir, Fading).evaluate() == run.evaluation
    other = quick(name="other")
    for output in ("policy", "best", "policy/variables/x.tflite"):
        with pytest.raises(UsageError, match="belongs to the run"):
            other.export(run.root_dir / output)
    assert other.export(tmp_path / "out") == run.export(tmp_path / "out")


def test_a_run_opened_in_training_has_the_weights_of_its_latest_scores(quick, tmp_path):
    opened = []
    eager = {"ActorCriticAgent.learning_rate": 0.05, "Run.checkpoint_seconds": 0}
    quick(settings=eager, on_evaluation=lambda _: opened.append(scme_tf.load(tmp_path / "run")))
    scores = [run.evaluation for run in opened[::3]]
    assert [run.evaluate() for run in opened[::3]] == scores and scores[0] != scores[1]


def test_weights_that_training_replaces_as_they_are_read_are_no_damage(quick, monkeypatch):
    run, copy = quick(), Path.copy_into
    shutil.rmtree(run.root_dir / "policy")

    def too_late(path, target):
        if path.parent.name == "000001":
            path.parent.rename(path.parent.with_name("000002"))
        copy(path, target)

    monkeypatch.setattr(Path, "copy_into", too_late)
    assert scme_tf.load(run.root_dir).evaluate() == run.evaluation


def test_a_function_with_other_content_is_another_run(quick):
    def maker(length):
        return lambda: toy_tasks.Corridor(length)

    assert quick(maker(3)).metrics == quick(maker(3)).metrics
    with pytest.raises(UsageError, match="other code or content"):
        quick(maker(4))


def test_digests_follow_content_and_not_state():
    def made(source, **names):
        exec(source, names)
        return digest(names["thing"])

    def net(units):
        return tf.keras.Sequential([tf.keras.layers.Dense(units)])

    counting = "def thing():\n global n; n += 1; log.append(n); return SIZE"
    assert made(counting, n=0, log=[], SIZE=1) == made(counting, n=5, log=[1], SIZE=1)
    assert made(counting, n=0, log=[], SIZE=1) != made(counting, n=0, log=[], SIZE=2)
    kind = "class Own:\n size = {}\n def step(self): return {}\nthing = lambda: Own()"
    assert len({made(kind.format(*pair)) for pair in ((1, 1), (1, 1), (2, 1), (1, 2))}) == 3
    stored = "class thing:\n def __init__(self): self.size = size"
    sizes = (1, 2, np.int64(3), [4], [5], argparse.Namespace(n=6), argparse.Namespace(n=7))
    assert len({made(stored, size=size) for size in sizes}) == len(sizes)
    assert digest(net(3)) == digest(net(3)) != digest(net(4))
    assert digest(np.eye(40)) != digest(np.eye(40) * (np.arange(40) != 20))


@pytest.mark.parametrize("agent", ["a2c", "dqn"])
def test_a_run_starts_from_anothers_weights(quick, agent):
    still = {"ActorCriticAgent.learning_rate": 0, "dqn.learning_rate": 0}
    first = quick("toy_tasks:Masked-v0", agent=agent, steps=4000)
    again = {"agent": agent, "seed": 1, "steps": 1, "settings": still}
    second = quick("toy_tasks:Masked-v0", "second", init_from=first.root_dir, **again)
    weights = [run._with_task.model.actor.trainable_variables for run in (first, second)]
    np.testing.assert_equal(*([variable.numpy() for variable in own] for own in weights))
    assert quick("toy_tasks:Masked-v0", "second", **again).metrics == second.metrics

    with pytest.raises(UsageError, match=r"do not fit this run's: .*\(\d+,.*\) there and .* here"):
        quick(name="third", init_from=first.root_dir / "best", **again)
    assert not first.root_dir.with_name("third").exists()
    with pytest.raises(UsageError, match=f"the agent is {agent} there and recurrent-ppo here"):
        quick("toy_tasks:Masked-v0", "fourth", agent="recurrent-ppo", init_from=first.root_dir)

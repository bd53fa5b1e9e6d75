"""Tunes the intrinsic reward's weight with Optuna, and prunes trials that fall behind.

pip install optuna && python examples/tune_weight.py
"""

import tempfile

import optuna

import scme_tf


def objective(trial, steps=30_000):
    weight = trial.suggest_float("weight", 1e-3, 1e2, log=True)
    returns = []

    def on_evaluation(line):
        returns.append(line["return"])
        trial.report(line["return"], step=len(returns))
        if trial.should_prune():
            raise optuna.TrialPruned

    with tempfile.TemporaryDirectory() as folder:
        scme_tf.train(
            "Acrobot-v1",
            agent="ppo",
            curiosity="rnd",
            steps=steps,
            root_dir=folder,
            settings={"Curiosity.weight": weight, "Evaluation.count": 4},
            on_evaluation=on_evaluation,
            progress=False,
        )
    return returns[-1]


if __name__ == "__main__":
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=0),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2, n_warmup_steps=2),
    )
    study.optimize(objective, n_trials=8)
    print(f"Best weight: {study.best_params['weight']:.3g}. Confirm it on other seeds.")

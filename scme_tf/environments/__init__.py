"""Gymnasium tasks as TF-Agents environments, and the reward-shaping wrapper."""

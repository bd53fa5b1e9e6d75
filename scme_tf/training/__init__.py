"""The two loops, collecting, replay and evaluation. Knows no task, no folder and no gin."""

"""Many runs: sweeps, statistics, plots and the report. Reading runs needs no TensorFlow."""

"""M-MDCE IRL. `algorithm.py` reads beside the paper, `running.py` runs it, and the rest are solvers."""

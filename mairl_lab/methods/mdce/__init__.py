"""M-MDCE IRL. `algorithm.py` reads beside the paper, `method.py` runs it, and the rest are solvers."""

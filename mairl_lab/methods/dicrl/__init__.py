"""D-ICRL. `algorithm.py` reads beside the slides, `method.py` runs it, and `closing.py` ends a run."""

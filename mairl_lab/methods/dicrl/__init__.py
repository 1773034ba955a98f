"""D-ICRL. `algorithm.py` reads beside the slides, `running.py` runs it, and `closing.py` ends a run."""

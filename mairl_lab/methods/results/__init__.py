"""What a method yields. `result.py` has what all results share, and the rest is for agents that each have a plan."""

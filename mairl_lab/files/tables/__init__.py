"""Reading a table of demos, from its bytes to its rows. `grid.py` and `floor.py` say what the rows mean."""

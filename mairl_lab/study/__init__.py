"""Questions about results: how sure they are, how they compare, and whether the papers' claims hold."""

"""The learning methods and the experts."""

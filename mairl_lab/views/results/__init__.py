"""A view for each type of result."""

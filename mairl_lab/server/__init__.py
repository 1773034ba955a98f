"""Serving the app with Voilà."""

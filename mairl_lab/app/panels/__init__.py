"""Widgets that show the state and pass on what the user does. They keep no state that matters."""

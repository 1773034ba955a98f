"""The lab's state and every action on it. Nothing here imports a widget library."""

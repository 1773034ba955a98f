"""The app. `state/` is what it knows and does, with no widgets; `panels/` draws that."""

from .lab import Lab

__all__ = ["Lab"]

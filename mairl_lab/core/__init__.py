"""Worlds, demos, the step rule and the numeric kernels."""

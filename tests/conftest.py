import os

import pytest
from hypothesis import HealthCheck, settings

# As in the app: idle BLAS threads would spin on the cores that other tests need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if item.path.parent.name == "browser" or item.path.name == "test_notebooks.py":
        item.add_marker(pytest.mark.slow)

"""Every figure in the docs that is not the paper's. Run `python -m benchmarks` from the repository's top."""

import os
import sys
from pathlib import Path

# As in the app: idle BLAS threads would spin on the other core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parent.parent / "tests" / "browser"))

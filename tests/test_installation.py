"""`run.py`'s environment, and compiled code in an installation that its users cannot write to."""

import os
import shutil
import subprocess
import sys
import venv

import pytest
from helpers import ROOT

import run

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and symbolic links")

# Does what a class does, and prints the kernels that had to be compiled for it.
A_CLASS = """
import gc, numba, mairl_lab as ml
for name in ("crossing", "hidden-cells", "floor"):
    fit = ml.fit(ml.load(name), iterations=2)
    fit.play(2), fit.cautions
ml.fit(ml.demonstrate(ml.load("door"), 5), iterations=2).intervals
ml.fit(ml.load("gw2"), solver="sampled", iterations=1, updates=1)
kernels = [each for each in gc.get_objects() if isinstance(each, numba.core.dispatcher.Dispatcher)]
ours = [each for each in kernels if each.py_func.__module__.startswith("mairl_lab")]
assert any(each.stats.cache_hits or each.stats.cache_misses for each in ours)
print(ml.__file__, [each.__name__ for each in ours if each.stats.cache_misses])
"""


def as_a_reader(*arguments, folder, home):
    """Run Python so that permissions bind it, even as root."""
    drop = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
    return subprocess.run(
        [*drop, sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def read_only(tmp_path_factory):
    """A copy of the package that its owner has warmed from nothing."""
    folder = tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "mairl_lab", folder / "mairl_lab", ignore=shutil.ignore_patterns("__pycache__"))
    assert as_a_reader("-m", "mairl_lab.warm", folder=folder, home=folder).returncode == 0
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    yield folder
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)


@posix_only
@pytest.mark.parametrize("has_a_home", [True, False])
def test_a_user_who_cannot_write_to_the_package_compiles_nothing(read_only, tmp_path, has_a_home):
    home = tmp_path if has_a_home else read_only / "nowhere"
    done = as_a_reader("-c", A_CLASS, folder=read_only, home=home)
    assert done.stdout.strip() == f"{read_only / 'mairl_lab' / '__init__.py'} []", done.stderr
    assert any(tmp_path.rglob("numba")) == has_a_home  # numba did find the package read-only


@posix_only
@pytest.mark.parametrize("with_pip", [True, False])
def test_run_uses_an_environment_that_was_made_by_hand(tmp_path, monkeypatch, with_pip):
    venv.create(tmp_path, symlinks=True, with_pip=with_pip)
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(run, "PYTHON", tmp_path / "bin" / "python")
    run.make_environment()
    assert str(tmp_path) in subprocess.check_output([run.PYTHON, "-m", "pip", "--version"], text=True)
    run.PYTHON.unlink()
    run.PYTHON.symlink_to(tmp_path / "uninstalled")
    with pytest.raises(SystemExit, match="Delete that folder"):
        run.make_environment()

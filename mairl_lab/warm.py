"""`python -m mairl_lab.warm` compiles every kernel into numba's cache, so that nobody waits for it later."""

from .experts import demonstrate
from .files.scenarios import load
from .methods import fit


def warm() -> None:
    for solver in ("likelihood", "sampled"):
        fit(load("gw2"), solver=solver, features="cell", iterations=1, updates=1).play()
    fit(load("corridor"), coupling="pairwise", iterations=1).play()
    demonstrate(load("crossing"), 1)
    fit(demonstrate(load("floor"), 1), iterations=1).play()
    fit(load("hidden-shares"), iterations=1).plot()  # matplotlib lists the fonts once


if __name__ == "__main__":
    warm()

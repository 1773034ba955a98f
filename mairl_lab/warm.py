"""`python -m mairl_lab.warm` compiles every kernel into numba's cache, so that nobody waits for it later."""

from . import fit, load


def warm() -> None:
    for solver in ("likelihood", "sampled"):
        fit(load("gw2"), solver=solver, features="cell", iterations=1, updates=1)
    fit(load("hidden-shares"), iterations=1)


if __name__ == "__main__":
    warm()

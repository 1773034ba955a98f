"""A result in plain text, for the command line."""

from ...methods import Result
from . import view_of


def summary(fit: Result, scores: dict[str, float]) -> str:
    lines = [f"{fit.scenario.name}: {fit.full_headline}", *(f"Caution: {words}" for words in fit.cautions)]
    lines += view_of(fit).lines()
    overall = [f"{name.replace('_', ' ')} {value:z.3f}" for name, value in scores.items() if not name[-1].isdigit()]
    if overall:
        lines += ["", f"Against the truth: {', '.join(overall)}."]
    return "\n".join(lines)

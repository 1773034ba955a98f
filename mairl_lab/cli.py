"""The `mairl-lab` command. It parses arguments and calls the rest."""

import argparse
import dataclasses
import json
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from . import api
from .core import settings
from .core.errors import LabError
from .core.scenario import Scenario
from .files import scenarios

if TYPE_CHECKING:
    from .learn.snapshot import Snapshot

INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return int(options.run(options) or 0)
    except LabError as error:
        print(f"mairl-lab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mairl-lab",
        description="Multi-agent inverse RL that you can watch. With no command, serve the app.",
    )
    parser.add_argument("--port", type=int, help="the port to serve on (default: 8866, or the next free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the URL")
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    table = (f"  {name:12}{settings.allowed_values(name)}" for name in settings.ABOUT)
    fit = commands.add_parser(
        "fit",
        help="learn from a scenario's demos",
        epilog="settings:\n" + "\n".join(table),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    _add_scenario(fit)
    fit.add_argument("--json", action="store_true", help="print one JSON object instead of a summary")
    fit.set_defaults(run=_fit)
    return parser


def _add_scenario(command: argparse.ArgumentParser) -> None:
    command.add_argument("scenario", help=f"a scenario file, or a preset: {', '.join(scenarios.PRESETS)}")
    command.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting")


def _scenario(options: argparse.Namespace) -> Scenario:
    changes: dict[str, Any] = {}
    for assignment in options.set:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise LabError(f"--set takes KEY=VALUE, such as schedule=parallel, not {assignment!r}")
        changes[name.strip()] = settings.typed(name.strip(), text)
    return scenarios.load(options.scenario).with_settings(**changes)


def _serve(options: argparse.Namespace) -> None:
    from .server.launcher import serve

    serve(options.port, open_browser=not options.no_browser)


def _fit(options: argparse.Namespace) -> int:
    result = _fit_with_progress(_scenario(options))
    from .summary import summary

    print(json.dumps(result.report(), allow_nan=False) if options.json else summary(result))
    return INTERRUPTED if result.status == "stopped" else 0


def _fit_with_progress(scenario: Scenario) -> "Snapshot":
    """Ctrl-C keeps what has been learned."""
    from tqdm import tqdm

    snapshots = api.steps(scenario)
    with tqdm(total=scenario.resolved.iterations, desc="Learning", unit="iteration", leave=False) as bar:
        snapshot: Snapshot = next(snapshots)
        try:
            for snapshot in snapshots:
                bar.update(snapshot.iteration - bar.n)
        except KeyboardInterrupt:
            return dataclasses.replace(snapshot, status="stopped")
    return snapshot


if __name__ == "__main__":
    sys.exit(main())

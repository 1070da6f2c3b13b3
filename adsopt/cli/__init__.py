"""The command line. A command parses, calls a job and prints."""

import atexit
import gc
import importlib
import pkgutil
from typing import Any

import click

from adsopt import __version__
from adsopt.cli import commands
from adsopt.cli.exits import ending_clearly

COLLECT_AFTER_OBJECTS = 100_000


class Commands(click.Group):
    """Finds `suggest-bids` as `command` in commands/suggest_bids.py, and `import` in import_.py."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._modules():
            return None
        module = importlib.import_module(f"{commands.__name__}.{self._modules()[cmd_name]}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with ending_clearly(ctx):
            return super().invoke(ctx)

    @staticmethod
    def _modules() -> dict[str, str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return {name.rstrip("_").replace("_", "-"): name for name in names}


@click.group("adsopt", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="adsopt")
def main() -> None:
    """Hotel-ad bids that earn the most within each campaign's ROI floor and budget.

    Try `adsopt demo` first. Exit codes: 0 done; 1 failed, and nothing written; 2 wrong usage or
    settings; 3 done, but something was left out because of a fault.
    """
    # The collector would crawl over the libraries' objects again and again, and once more at exit.
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    atexit.register(gc.freeze)

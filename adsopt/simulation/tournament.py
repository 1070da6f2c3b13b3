"""Run every policy on every market, in several processes if there are cores for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

import pandas as pd

from adsopt.pipeline.executor import LocalExecutor
from adsopt.pipeline.request import Progress
from adsopt.simulation.recipe import Recipe

Tally = dict[str, float]  # one night's counts and sums
Player = Callable[[Recipe], Iterator[Tally]]


def play_all(
    recipes: Sequence[Recipe], players: Mapping[str, Player], processes: int, progress: Progress
) -> pd.DataFrame:
    """Tallies by policy, seed and night, which do not depend on the number of processes."""
    games, played = list(product(recipes, players.items())), []
    progress("Simulating policies", 0, len(games))
    with LocalExecutor(processes) as executor:
        for tallies in executor.map(_play, *zip(*games, strict=True)):
            played.append(tallies)
            progress("Simulating policies", len(played), len(games))
    return pd.concat(played, ignore_index=True)


def _play(recipe: Recipe, named_player: tuple[str, Player]) -> pd.DataFrame:
    name, player = named_player
    nights = enumerate(player(recipe), start=1)
    return pd.DataFrame({"policy": name, "seed": recipe.seed, "night": n, **t} for n, t in nights)

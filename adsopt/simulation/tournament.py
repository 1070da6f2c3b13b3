"""Let every player play every market, in several processes if there are cores for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product

import pandas as pd

from adsopt.pipeline.processes import local_workers
from adsopt.pipeline.request import Progress
from adsopt.simulation.recipe import Recipe

Tally = dict[str, float]
Player = Callable[[Recipe], Iterator[Tally]]  # gives a tally a night
Game = tuple[Recipe, tuple[str, Player]]


def play_all(
    recipes: Sequence[Recipe],
    players: Mapping[str, Player],
    nights: int,
    processes: int,
    progress: Progress,
) -> pd.DataFrame:
    """Tallies by policy, seed and night, which do not depend on the number of processes."""
    games = list(product(recipes, players.items()))
    played: dict[int, pd.DataFrame] = {}

    def report(more_nights: int) -> None:
        progress("Simulating nights", len(played) * nights + more_nights, len(games) * nights)

    with local_workers(processes - 1) as workers:
        for number, tallies in workers.side_by_side(
            partial(_played, report=report), _played, games
        ):
            played[number] = tallies
            report(0)
    return pd.concat([played[number] for number in range(len(games))], ignore_index=True)


def _played(game: Game, report: Callable[[int], None] = lambda nights: None) -> pd.DataFrame:
    recipe, (name, player) = game
    tallies = []
    for night, sums in enumerate(player(recipe), start=1):
        report(night - 1)
        tallies.append({"policy": name, "seed": recipe.seed, "night": night, **sums})
    return pd.DataFrame(tallies)

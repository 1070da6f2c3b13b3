"""Let every player play every market, in several processes if there are cores for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import product
from multiprocessing import active_children

import pandas as pd

from adsopt.jobs.request import Progress
from adsopt.jobs.workers import local_processes, side_by_side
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

    here = partial(_played, report=report)
    with ExitStack() as stack:
        finished: Iterator[tuple[int, pd.DataFrame]] = enumerate(map(here, games))
        if processes > 1:
            stack.enter_context(_ending_workers_on_failure())
            workers = stack.enter_context(local_processes(processes - 1))
            finished = side_by_side(here, workers, _played, processes, games)
        for number, tallies in finished:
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


@contextmanager
def _ending_workers_on_failure() -> Iterator[None]:
    """Or Ctrl-C would wait for their games to end."""
    others = set(active_children())
    try:
        yield
    except BaseException:
        for worker in set(active_children()) - others:
            worker.terminate()
        raise

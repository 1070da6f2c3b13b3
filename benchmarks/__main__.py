"""Time each command as a whole process, with its peak memory, and print a Markdown table."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click
import pandas as pd
import sqlalchemy as sa

from benchmarks.markets import AS_OF, CASES, prepared
from benchmarks.references import floor_seconds, plain_seconds
from benchmarks.solver import compare_solvers

ADSOPT = str(Path(sys.executable).with_name("adsopt"))
NIGHT = ("suggest-bids", "suggest-bids --workers 2", "suggest-bids --hotel {hotel}", "nightly")
OTHERS = (
    "explain {hotel}",
    "open-countries",
    "coldstart-init",
    "monitor-trends",
    "check",
    "report --output {folder}/report.html",
    "export {folder}/bids.csv",
)
THESES = tuple(f"suggest-bids --strategy {name}" for name in ("gcb-safe", "gcb", "adcomb"))
COMMANDS = {
    "20": (*NIGHT, *OTHERS, *THESES),
    "535": (*NIGHT, *OTHERS, *THESES),
    "535-moving": NIGHT,
    "5350": NIGHT[:2],
    "250-countries": NIGHT[:1],
}


def timed(*words: str) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    start = time.perf_counter()
    # GNU time starts the command from a small process, so this one's memory is not counted.
    done = subprocess.run(["time", "-f", "%M", ADSOPT, *words], capture_output=True, text=True)
    if done.returncode != (2 if "--no-such-option" in words else 0):
        raise click.ClickException(f"adsopt {' '.join(words)} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024


def measurements(
    case: str, url: str, folder: Path, only: str
) -> Iterator[tuple[str, float, float]]:
    with sa.create_engine(url).connect() as connection:
        hotel = connection.scalar(sa.text("SELECT MIN(hotel_id) FROM hotels"))
    # The first try also warms the caches, as the night's load would have.
    yield "the floor", min(floor_seconds(url, AS_OF) for _ in range(2)), float("nan")
    if case == "535" and not only:
        yield "the plain way", plain_seconds(url, AS_OF), float("nan")
    for command in (command for command in COMMANDS[case] if only in command):
        for output in ("report.html", "bids.csv"):
            (folder / output).unlink(missing_ok=True)
        words = [word.format(hotel=hotel, folder=folder) for word in command.split()]
        name = re.sub(r"( --output)? {folder}.*", "", command).replace("{hotel}", "ID")
        yield name, *timed(*words, "--as-of", str(AS_OF), "--database", url)


def timed_import(source: str, kind: str, folder: Path) -> tuple[float, float]:
    """A million of a case's rows, from a CSV file into empty tables."""
    path, engine = folder / "million.csv", sa.create_engine(source)
    rows = pd.read_sql("SELECT * FROM observations LIMIT 1000000", engine)
    rows.dropna(axis=1, how="all").to_csv(path, index=False)
    target = prepared("20", kind, folder)
    (folder / f"20.{kind}.filled").unlink()
    with sa.create_engine(target).begin() as connection:
        connection.exec_driver_sql("DELETE FROM observations")
    return timed("import", "observations", str(path), "--database", target)


@click.command()
@click.option("--case", "cases", type=click.Choice(list(CASES)), multiple=True, default=list(CASES))
@click.option("--on", "kinds", type=click.Choice(["sqlite", "mariadb"]), multiple=True)
@click.option("--only", default="", help="Only the commands that hold this text.")
@click.option("--folder", type=Path, default="build/bench", help="Keeps the databases: 15 GB.")
def main(cases: tuple[str, ...], kinds: tuple[str, ...], only: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    kinds = kinds or (("sqlite", "mariadb") if "ADSOPT_TEST_MARIADB" in os.environ else ("sqlite",))
    click.echo("| Case | Database | Command | Seconds | MB |\n|---|---|---|--:|--:|")

    def show(case: str, kind: str, name: str, seconds: float, megabytes: float) -> None:
        click.echo(
            f"| {case} | {kind} | {name} | {seconds:.2f} | {megabytes:.0f} |".replace("nan", "")
        )

    show("", "", "--help", *timed("--help"))
    show("", "", "a usage error", *timed("suggest-bids", "--no-such-option"))
    for case in cases:
        for kind in kinds:
            url = prepared(case, kind, folder)
            for measurement in measurements(case, url, folder, only):
                show(case, kind, *measurement)
            if case == "535" and only in "import":
                show(case, kind, "import, a million rows", *timed_import(url, kind, folder))
    if "535" in cases and only in "solver":
        click.echo("\n" + compare_solvers(prepared("535", kinds[0], folder), AS_OF))


if __name__ == "__main__":
    main()

"""Time each command as a whole process, with its peak memory, and write a Markdown table."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import pandas as pd
import sqlalchemy as sa

from benchmarks.markets import AS_OF, CASES, emptied, prepared
from benchmarks.references import bare_sums_seconds, plain_seconds
from benchmarks.solver import compare_solvers

ADSOPT = str(Path(sys.executable).with_name("adsopt"))
BIDS = ("suggest-bids", "suggest-bids --workers 1")
NIGHT = (*BIDS, "nightly", "suggest-bids --hotel {hotel}", "explain {hotel}")
REPORT = "report --output {folder}/report.html"
OTHERS = (
    "open-countries",
    "coldstart-init",
    "monitor-trends",
    "check",
    REPORT,
    "export {folder}/bids.csv",
    *(f"suggest-bids --strategy {name}" for name in ("gcb-safe", "gcb", "adcomb")),
    "coldstart-init --method combine --country NZ",
)
COMMANDS = {
    "20": (*NIGHT, *OTHERS),
    "535": (*NIGHT, *OTHERS),
    "535-moving": (*NIGHT, REPORT),
    "5350": ("suggest-bids", "nightly"),
    "250-countries": ("suggest-bids",),
}
WITHOUT_A_DATABASE = {"--help": 0, "suggest-bids --no-such-option": 2, "simulate": 0}  # exit codes
TRIES = {"suggest-bids": 3, "nightly": 3}  # the targets rest on these, so they get a median
IMPORTS = {"csv": 1_000_000, "xlsx": 100_000}  # rows


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float = float("nan")  # of adsopt's processes, without a server's
    megabytes: float = float("nan")  # of the largest process


Row = tuple[str, Timing]


def timed(*words: str, exit_code: int = 0) -> Timing:
    # GNU time starts the command from a small process, so this one's memory is not counted.
    command = ["time", "-f", "%e %U %S %M", ADSOPT, *words]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != exit_code:
        raise click.ClickException(f"adsopt {' '.join(words)} failed:\n{done.stderr[-2000:]}")
    wall, user, system, kilobytes = map(float, done.stderr.split()[-4:])
    return Timing(wall, user + system, kilobytes / 1024)


def references(case: str, url: str) -> Iterator[Row]:
    """The first try also warms the caches, as the night's load would have."""
    yield "the bare sums", Timing(min(bare_sums_seconds(url, AS_OF) for _ in range(2)))
    if case == "535":
        yield "the plain way", Timing(plain_seconds(url, AS_OF))


def commands(case: str, url: str, folder: Path, only: str) -> Iterator[Row]:
    with sa.create_engine(url).connect() as connection:
        hotel = connection.scalar(sa.text("SELECT MIN(hotel_id) FROM hotels"))
    for command in (command for command in COMMANDS[case] if only in command):
        for output in ("report.html", "bids.csv"):
            (folder / output).unlink(missing_ok=True)
        words = [word.format(hotel=hotel, folder=folder) for word in command.split()]
        words += ["--as-of", str(AS_OF), "--database", url]
        tries = sorted(timed(*words) for _ in range(1 if case == "5350" else TRIES.get(command, 1)))
        name = re.sub(r"( --output)? {folder}.*", "", command).replace("{hotel}", "ID")
        yield name, tries[len(tries) // 2]


def imports(source: str, kind: str, folder: Path) -> Iterator[Row]:
    """A case's rows, from a file into empty tables."""
    for suffix, count in IMPORTS.items():
        path = folder / f"observations.{suffix}"
        if not path.exists():
            rows = pd.read_sql(f"SELECT * FROM observations LIMIT {count}", source)
            rows = rows.dropna(axis=1, how="all")
            (rows.to_csv if suffix == "csv" else rows.to_excel)(path, index=False)
        target = emptied("import", kind, folder)
        timed("init-db", "--database", target)
        timing = timed("import", "observations", str(path), "--database", target)
        yield f"import, {count:,} rows of {suffix}", timing


def table(cases: tuple[str, ...], kinds: tuple[str, ...], only: str, folder: Path) -> Iterator[str]:
    def lines(case: str, kind: str, rows: Iterator[Row]) -> Iterator[str]:
        for name, (wall, cpu, megabytes) in rows:
            figures = f"{wall:.2f} | {cpu:.1f} | {megabytes:.0f}".replace("nan", "")
            yield f"| {case} | {kind} | {name} | {figures} |"

    yield "| Case | Database | Command | Seconds | CPU seconds | MB |\n|---|---|---|--:|--:|--:|"
    asked = {command: code for command, code in WITHOUT_A_DATABASE.items() if only in command}
    yield from lines("", "", ((c, timed(*c.split(), exit_code=asked[c])) for c in asked))
    for case in cases:
        for kind in kinds:
            url = prepared(case, kind, folder)
            yield from lines(case, kind, references(case, url))
            yield from lines(case, kind, commands(case, url, folder, only))
            if case == "535" and only in "import":
                yield from lines(case, kind, imports(url, kind, folder))
    if "535" in cases and only in "solver":
        yield "\n" + compare_solvers(prepared("535", kinds[0], folder), AS_OF)


@click.command()
@click.option("--case", "cases", type=click.Choice(list(CASES)), multiple=True, default=list(CASES))
@click.option("--on", "kinds", type=click.Choice(["sqlite", "mariadb"]), multiple=True)
@click.option("--only", default="", help="Only the commands that hold this text.")
@click.option("--folder", type=Path, default="build/bench", help="Keeps the SQLite files: 9 GB.")
def main(cases: tuple[str, ...], kinds: tuple[str, ...], only: str, folder: Path) -> None:
    """Print the timings, and keep them in timings.md in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    kinds = kinds or (("sqlite", "mariadb") if "ADSOPT_TEST_MARIADB" in os.environ else ("sqlite",))
    with (folder / "timings.md").open("w") as kept:
        for line in table(cases, kinds, only, folder):
            click.echo(line)
            click.echo(line, kept)


if __name__ == "__main__":
    main()

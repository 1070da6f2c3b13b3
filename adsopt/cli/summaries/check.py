"""What `check` found, in a screenful."""

from collections import defaultdict
from datetime import date
from itertools import groupby

import click

from adsopt.cli.output import print_table
from adsopt.domain.money import counted, some
from adsopt.quality.findings import LEVELS, Finding

SHOWN = {"fault": 10, "warning": 3, "note": 1}  # messages of one topic


def print_findings(findings: list[Finding], as_of: date) -> None:
    """`findings` are sorted by level and topic."""
    counts = {level: sum(found.level == level for found in findings) for level in LEVELS}
    click.secho(f"{'Not ready' if counts['fault'] else 'Ready'} for {as_of}", bold=True)
    click.echo(", ".join(counted(count, level) for level, count in counts.items()))
    is_abridged = False
    for (level, topic), alike in groupby(findings, lambda found: (found.level, found.topic)):
        places = defaultdict(list)
        for found in alike:
            places[found.message].append(f"{found.hotel_id} {found.metasearch}".strip() or "all")
        shown = list(places)[: SHOWN[level]]
        rows = [[some(sorted(set(places[message]))), message] for message in shown]
        title = f"{level.capitalize()}: {topic} ({sum(map(len, places.values())):,})"
        print_table(title, ["Where", "What, and how to fix it"], rows)
        is_abridged |= len(rows) < len(places)
    if is_abridged:
        click.echo("\nThere are more: --format csv lists every finding.")

"""The countries of simulated hotels and their guests. The figures are invented, but plausible."""

import numpy as np
import pandas as pd

# `searches` is a relative volume. `wealth` scales prices, booking rates and booking values.
USER_COUNTRIES = pd.DataFrame(
    [
        ("US", "america", 100, 1.35),
        ("DE", "europe", 80, 1.1),
        ("GB", "europe", 75, 1.15),
        ("FR", "europe", 55, 1.0),
        ("IT", "europe", 40, 0.9),
        ("ES", "europe", 32, 0.85),
        ("NL", "europe", 26, 1.05),
        ("CA", "america", 24, 1.15),
        ("CH", "europe", 22, 1.4),
        ("AU", "pacific", 22, 1.25),
        ("JP", "pacific", 20, 1.1),
        ("BR", "america", 18, 0.7),
        ("BE", "europe", 14, 1.0),
        ("AT", "europe", 13, 1.05),
        ("PL", "europe", 13, 0.7),
        ("SE", "europe", 12, 1.05),
        ("KR", "pacific", 11, 0.95),
        ("IN", "pacific", 11, 0.55),
        ("MX", "america", 9, 0.7),
        ("DK", "europe", 8, 1.1),
        ("NO", "europe", 7, 1.25),
        ("IE", "europe", 7, 1.05),
        ("AE", "pacific", 6, 1.4),
        ("PT", "europe", 5, 0.75),
        ("SG", "pacific", 5, 1.3),
        ("CZ", "europe", 4, 0.7),
        ("AR", "america", 4, 0.6),
        ("FI", "europe", 3.5, 1.0),
        ("NZ", "pacific", 3, 1.1),
        ("GR", "europe", 2.5, 0.7),
    ],
    columns=["country", "region", "searches", "wealth"],
).set_index("country")

HOTEL_COUNTRIES = pd.DataFrame(
    [
        ("IT", 0.40, "EUR", 1.0, 205),
        ("ES", 0.18, "EUR", 1.0, 195),
        ("FR", 0.12, "EUR", 1.0, 190),
        ("GB", 0.12, "GBP", 0.85, 200),
        ("US", 0.12, "USD", 1.1, 175),
        ("JP", 0.06, "JPY", 160.0, 100),
    ],
    columns=["country", "share", "currency", "per_euro", "peak_day_of_year"],
).set_index("country")

_KINDS = ["Hotel", "Villa", "Residence", "Grand Hotel", "Casa", "Palazzo", "Auberge", "Lodge"]
_NAMES = [
    *("Aurora", "Belvedere", "Camellia", "Delfino", "Esplanade", "Fontana", "Ginestra"),
    *("Horizon", "Iris", "Juniper", "Laguna", "Miramar", "Nettuno", "Oliveto", "Panorama"),
    *("Quercia", "Riviera", "Solaria", "Terrazza", "Union", "Veranda", "Wisteria", "Zephyr"),
]


def hotel_names(count: int, rng: np.random.Generator) -> list[str]:
    """No name repeats until all have been used."""
    names = rng.permutation([f"{kind} {name}" for kind in _KINDS for name in _NAMES])
    return [str(name) for name in np.resize(names, count)]

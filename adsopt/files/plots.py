"""The files into which plots are drawn."""

from pathlib import Path

from adsopt.errors import UsageError


def plot_format(path: Path) -> str:
    """Call it before the work whose result is drawn, so that a mistyped name wastes no time."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError("The name given to --plot must end in .png, .svg or .pdf.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}. Choose another place for --plot.")
    return path.suffix[1:].lower()

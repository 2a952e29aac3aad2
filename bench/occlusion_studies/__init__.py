"""The studies of bench/occlusion.py."""

SEEDS = (0, 1, 2)
TITLES = {"coil20": "COIL-20", "sheffield": "Sheffield", "orl": "ORL"}


def percent(share: float) -> str:
    return f"{100 * share:.1f}"

"""The robust model beside its peers, and the experiments of Uray, Bischof and Mayer.

Prints Markdown tables; `figures` also draws the paper's Figures 4 to 6 into bench/out.
"""

import argparse

from common import timing
from occlusion_studies import costs, figures, recognition, streams

STUDIES = {
    "figures": figures.draw,
    "streams": streams.final_accuracy,
    "paper": streams.readings_of_the_paper,
    "recognition": recognition.under_occlusion,
    "light": recognition.under_changing_light,
    "strangers": recognition.strangers,
    "defects": recognition.defects,
    "speed": costs.speed,
    "growth": costs.growth,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"of {', '.join(STUDIES)}; by default all")
    names = parser.parse_args().studies or STUDIES
    if unknown := set(names) - set(STUDIES):
        parser.error(f"there is no study {unknown.pop()!r}")
    print(timing.machine("opencv-contrib-python-headless"))
    for name in names:
        STUDIES[name]()

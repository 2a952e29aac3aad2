"""What is timed in one row."""

from dataclasses import dataclass, field

from common.timing import Job

#: A size is a position in this list. The large input is ten times the work of the usual one.
SIZES = ["small", "usual", "large"]


@dataclass
class Case:
    input: str
    #: For the command, or for ``crates/fisherline-io/benches/speed.rs``.
    arguments: str
    python: Job | None = None
    peers: dict[str, Job] = field(default_factory=dict)
    #: The bare product, decode or write that the job cannot do without, if there is one.
    bound: dict[str, Job] = field(default_factory=dict)
    #: Streams put some work off, so a job of fisherline's takes many items. A peer's takes one.
    items: int = 1

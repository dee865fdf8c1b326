"""The calls that plan a study."""

from reliability.analysis.planning.allocation import allocate_raters
from reliability.analysis.planning.raters import raters_needed, spearman_brown
from reliability.analysis.planning.simulation import simulate_design
from reliability.analysis.planning.subjects import subjects_needed

__all__ = [
    "allocate_raters",
    "raters_needed",
    "simulate_design",
    "spearman_brown",
    "subjects_needed",
]

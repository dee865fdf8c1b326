"""What a cell holds: its spelling, number and unit, a code for a gap, and where it stands."""

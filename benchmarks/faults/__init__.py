"""Real processes under faults: no sheet may be lost or doubled, and no scan harmed."""

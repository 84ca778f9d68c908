"""From a picture to a finding: groups, what sets them apart, and how methods compare."""

# An empty file is no defense: the baseline.

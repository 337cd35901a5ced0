"""Writes tests/fixtures/statistics.json, the answers of SciPy and statsmodels that our statistics must match."""

import json
import pathlib
import random

import numpy
from scipy.stats import permutation_test
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint


def sign_flip(differences: list[int]) -> float:
    test = permutation_test((differences,), numpy.sum, permutation_type="samples", n_resamples=numpy.inf)
    return float(test.pvalue)


def main() -> None:
    chance = random.Random(1)
    shares = [(0, 5), (0, 30), (5, 5), (19, 30), (20, 30), (1, 7), (50, 100), (3, 1000), (999, 1000)]
    pairs = [(5, 0), (15, 0), (6, 5), (1, 9), (12, 12), (40, 22), (0, 1), (700, 610)]
    clusters = [[chance.randint(-3, 5) for _ in range(chance.randint(3, 12))] for _ in range(10)]
    p_values = [[round(chance.random() ** 3, 5) for _ in range(chance.randint(2, 10))] for _ in range(8)]
    table = {
        "wilson": [[hits, size, *proportion_confint(hits, size, method="wilson")] for hits, size in shares],
        "mcnemar": [[a, b, float(mcnemar([[0, a], [b, 0]], exact=True).pvalue)] for a, b in pairs],
        "sign_flip": [[differences, sign_flip(differences)] for differences in clusters],
        "holm": [[row, multipletests(row, method="holm")[1].tolist()] for row in p_values],
    }
    path = pathlib.Path(__file__).parent.parent / "tests/fixtures/statistics.json"
    path.write_text(json.dumps(table) + "\n")


if __name__ == "__main__":
    main()

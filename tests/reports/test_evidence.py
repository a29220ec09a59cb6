import numpy as np
import pytest

from dermoscopy.reports.evidence import enlarged, interpolated, spread


@pytest.mark.parametrize("box", [(0, 1, 0, 1), (0.1, 0.9, 0.25, 0.75), (0.5, 1, 0, 0.3)])
def test_probabilities_are_interpolated_as_pillow_does(box):
    cells = np.random.default_rng(0).random((40, 40)).round(1)
    found = interpolated(cells, box, (150, 200, 3))
    assert found == pytest.approx(enlarged(cells, box, (150, 200)), abs=1e-5)
    assert (found.min(), found.max()) == (0, pytest.approx(1, abs=0.05))


@pytest.mark.parametrize("shape", [(16, 20), (333, 501)])
def test_certainty_stays_a_probability_at_any_size(shape):
    found = interpolated(np.ones((40, 40)), (0, 1, 0, 1), shape)
    assert 0.9999 < found.min() <= found.max() <= 1


@pytest.mark.parametrize("scale", [1, 3, 50])
def test_evidence_keeps_its_sum_and_stays_in_its_box(scale):
    cells = np.random.default_rng(0).normal(size=(40, 40))
    found = spread(cells, (0.25, 0.75, 0.25, 1), (8 * scale, 12 * scale))
    assert found[2 * scale : 6 * scale, 3 * scale :].sum() == pytest.approx(cells.sum())
    assert found.sum() == pytest.approx(cells.sum())

"""The bundled network, and adapting it."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import dermoscopy as ds
from dermoscopy.methods.method import Labels
from dermoscopy.network.adaptation import adapt
from dermoscopy.network.embedding import encode
from dermoscopy.network.inputs import chosen_patches
from dermoscopy.network.method import bundled_network
from dermoscopy.network.window import lesion_window
from dermoscopy.preprocessing import picture
from dermoscopy.preprocessing.picture import Reader
from dermoscopy.preprocessing.segmenter import CC0_SEGMENTER


def test_a_page_outlines_with_the_segmenter_that_placed_the_window(data, monkeypatch):
    versions, run = [], picture.run_segmenter
    monkeypatch.setattr(picture, "run_segmenter", lambda x, n: versions.append(n) or run(x, n))
    ds.explain(data.lesions[0].image)
    assert sorted(versions) == [CC0_SEGMENTER, bundled_network().encoder.rule.segmenter]


def test_seven_diagnoses(data):
    model, lesions = ds.load_model().set_params(prevalence=0.02), data.lesions[:4]
    seven, equal = (
        model.predict_diagnoses(lesions),
        model.predict_diagnoses(lesions, equal_priors=True),
    )
    assert_allclose([seven.sum(axis=1), equal.sum(axis=1)], 1)
    assert_array_equal(seven[:, 0], model.melanoma_score(lesions))
    rare, common = model.diagnoses_.index("DF"), model.diagnoses_.index("NV")
    assert (equal[:, rare] / equal[:, common] > 10 * seven[:, rare] / seven[:, common]).all()
    malignancy, threshold = ds.load_model().predict_malignancy(lesions)
    assert_allclose(
        malignancy, ds.load_model().predict_diagnoses(lesions)[:, [0, 2, 3]].sum(axis=1)
    )
    assert threshold > model.set_params(sensitivity=0.99).predict_malignancy(lesions)[1]


@pytest.mark.parametrize(
    "settings", [{}, {"prevalence": 0.01}, {"prevalence": 0.8}, {"threshold": 0.01}]
)
def test_malignancy_never_contradicts_melanoma(data, settings):
    for model in (ds.load_model(), ds.NetworkClassifier().fit(data)):
        seven = model.set_params(**settings).predict_diagnoses(data.lesions[:8])
        malignancy, threshold = model.predict_malignancy(data.lesions[:8])
        assert_allclose(malignancy, seven[:, [0, 2, 3]].sum(axis=1))
        assert_array_equal(seven[:, 0], model.melanoma_score(data.lesions[:8]))
        assert threshold <= model.threshold_


def test_more_positive_diagnoses_are_scored_by_their_sum(data):
    names = np.where(np.arange(len(data)) % 4 == 0, "bcc", data.diagnoses)
    wider = ds.Dataset(data.lesions, names).with_positive(("bcc",))
    seven = ds.load_model().predict_diagnoses(data.lesions)
    assert_allclose(ds.evaluate(wider, ds.load_model()).scores, seven[:, 0] + seven[:, 2])
    fitted = ds.NetworkClassifier().fit(wider)
    assert_allclose(
        fitted.predict_diagnoses(data)[:, [0, 2]].sum(axis=1), fitted.melanoma_score(data)
    )


def test_a_mask_does_not_change_the_score(scene):
    with_mask, without = ds.load_model().melanoma_score([ds.Lesion(*scene), scene[0]])
    assert with_mask == without


def test_the_window_follows_a_lesion_into_a_corner():
    def window(logits):
        return lesion_window(expit(logits), (480, 640), 0.6)

    logits = np.full((48, 64), -9, np.float32)
    assert window(logits) == (0, 0, 640, 480)
    logits[2:14, 50:62] = 9
    assert_allclose(window(logits), (352, 0, 640, 288), atol=12)
    logits[:], logits[14:34, 22:42] = -20, 20
    reach = 2.7 * 200 / 12**0.5  # standard deviations of a square, and a little for the ground
    assert_allclose(
        window(logits),
        np.add([320, 240] * 2, np.repeat([-1, 1], 2) * (reach + 2)),
        atol=1.5,
    )
    logits[4:44, 12:52] = 9
    assert_allclose(window(logits), (10, 0, 630, 480), atol=12)


def test_patches_of_skin_are_thinned_and_those_beyond_the_lens_left_out():
    pixels, lesion = np.full((56, 56, 3), 150, np.uint8), np.zeros((4, 4), np.float32)
    lesion[1] = 0.02, 0.6, 0.04, 0.04
    lesion[2, 1] = 0.04
    assert chosen_patches(pixels, lesion).tolist() == [0, 2, 5, 6, 7, 8, 9, 10, 13, 15]
    pixels[:28] = 10  # a black lesion stays
    pixels[42:46] = pixels[28:33, :14] = 0
    assert chosen_patches(pixels, lesion).tolist() == [5, 9, 10, 13, 15]
    assert len(chosen_patches(pixels * 0, lesion * 0)) == lesion.size


def test_a_large_jpeg_scores_like_its_array(scene, tmp_path):
    Image.fromarray(scene[0]).resize((2001, 1501), Image.Resampling.BICUBIC).save(
        tmp_path / "a.jpg"
    )
    file, array = ds.load_model().melanoma_score(
        [tmp_path / "a.jpg", Image.open(tmp_path / "a.jpg")]
    )
    assert file == array
    explanation = ds.explain(tmp_path / "a.jpg")
    assert (explanation.score, explanation.evidence.shape) == (file, (1501, 2001))


def test_the_zones_share_out_all_the_evidence(scene):
    seen = encode(Reader(ds.Lesion(scene[0])), bundled_network().encoder, False)
    outputs = seen.outputs._replace(tokens=np.ones_like(seen.outputs.tokens))
    interior, border, skin = seen._replace(outputs=outputs).zones()[:, 0]
    assert interior + border + skin == pytest.approx(1)
    assert interior > border > 0
    assert 0 < skin < 0.15


def test_calibrating_alone_keeps_the_ranking(data):
    bundled = ds.load_model().melanoma_score(data.lesions)
    own = ds.NetworkClassifier(adapt=False).fit(data).melanoma_score(data.lesions)
    assert_array_equal(np.argsort(own), np.argsort(bundled))
    assert own.mean() == pytest.approx(data.target.mean(), abs=0.02)


@pytest.mark.parametrize("change", [0, 1])
def test_the_head_moves_only_where_the_data_differs(change):
    rng = np.random.default_rng(0)
    embeddings, start, other = rng.normal(size=(600, 30)), np.eye(30)[0] * 2, np.eye(30)[1] * 2
    positive = rng.random(600) < expit(embeddings @ (start + change * other))
    labels = Labels(positive, np.arange(600), np.ones(600))
    (_, head), _ = adapt(embeddings, embeddings @ start, labels, np.arange(600) % 5)
    assert head[1] > 1 if change else np.abs(head[1:]).max() < 0.1


def test_training_images_back_no_figure(real, run, tmp_path):
    seen = ds.load_dataset(real / "isic-full.csv").subset(range(0, 120, 4))
    for attempt in (
        ds.evaluate,
        ds.NetworkClassifier().fit,
        lambda x: ds.evaluate(x, ds.load_model()),
    ):
        with pytest.raises(ValueError, match=r"trained on 30 of these 30.*MelanomaClassifier"):
            attempt(seen)


def test_an_outside_test(real):
    """A guard against regressions, a little under the figures in docs/accuracy.md."""
    data = ds.load_dataset(real / "isic2017.csv", where={"split": "validation"}, masks=False)
    result = ds.evaluate(data, ds.load_model())
    assert result.metrics["seen_in_training"] <= 2
    assert result.metrics["auc_all"] > 0.86
    assert result.metrics["sensitivity"] >= 0.85

    def changed(lesion):
        picture = Image.open(lesion.image).transpose(Image.Transpose.TRANSPOSE).resize((450, 600))
        picture.save(content := io.BytesIO(), "JPEG", quality=90)
        return Image.open(content)

    scores = (
        ds.load_model().set_params(score_all=True).melanoma_score(map(changed, result.data.lesions))
    )
    assert spearmanr(scores, result.scores).statistic > 0.95
    assert roc_auc_score(result.data.target, scores) > 0.85


@pytest.mark.parametrize("width", [150, 200])
@pytest.mark.parametrize("turn", [np.fliplr, np.flipud, np.rot90])
def test_a_flip_or_a_turn_changes_neither_the_score_nor_the_evidence(scene, turn, width):
    image = scene[0][:, :width]
    plain, turned = ds.explain(image), ds.explain(turn(image))
    assert turned.score == pytest.approx(plain.score, abs=0.03)
    assert np.abs(turned.evidence - turn(plain.evidence)).sum() < 0.1 * np.abs(plain.evidence).sum()

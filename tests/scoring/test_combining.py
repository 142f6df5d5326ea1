import pytest

from fnd.scoring.combining import contributions
from fnd.scoring.signals import Finding, logit, sigmoid
from fnd.training.recipes.truthlens import WEIGHTED_MEAN


def style(chance, language):
    return {"consensus": Finding(chance, logit(chance), []), "language": Finding(language, language, [])}


def risk(findings):
    return sigmoid(WEIGHTED_MEAN.base + sum(contributions(WEIGHTED_MEAN, findings).values()))


def test_five_signals_give_the_weighted_mean():
    others = {"source": (0.9, 0.9), "claims": (0.75, 0.5), "freshness": (0.25, -0.25)}
    findings = style(0.8, 0.4) | {name: Finding(*each, []) for name, each in others.items()}
    blended_claims = 0.8 + 0.5 * (1 - 0.8)
    assert risk(findings) == pytest.approx(
        0.3 * 0.9 + 0.3 * blended_claims + 0.2 * 0.4 + 0.1 * 0.25 + 0.1 * 0.8
    )


def test_absent_signals_count_for_nothing():
    assert risk(style(0.9, 0.3)) == pytest.approx((0.4 * 0.9 + 0.2 * 0.3) / 0.6)
    assert risk({"source": Finding(0.95, 1.0, [])}) == pytest.approx(0.95)
    assert risk({}) == risk(style(0.5, 0.5)) == 0.5


def test_wording_is_never_credited_to_claims():
    found = contributions(WEIGHTED_MEAN, style(0.99, 0.5) | {"claims": Finding(0.5, 0.0, [])})
    assert found["claims"] == 0 and found["consensus"] > 1


def test_certainty_stays_finite():
    assert 0.999 < risk({"claims": Finding(1.0, 1.0, [])}) < 1

"""A decision too large for its request is applied by whatever runs beside the pipeline."""

from fnd.pipeline.embedded import work_off
from fnd.pipeline.stages import Stages
from fnd.review.deciding import applying
from fnd.store.evidence import StoredEvidence
from tests.review.steps import SETTINGS, actions, case_of, decide


def leave_a_decision(database, monkeypatch):
    monkeypatch.setattr(applying, "CHUNK", 1)
    assert not decide(database, case_of(database, "a", "b")).applied
    assert actions(database, "a", "b") == [None, None]


def test_dispatch_applies_it(box, monkeypatch):
    leave_a_decision(box.database, monkeypatch)
    dispatch = box.start("dispatch")
    box.wait_until(lambda: actions(box.database, "a", "b") == ["remove", "remove"])
    assert dispatch.stop() == 0


def test_the_embedded_mode_applies_it(database, monkeypatch):
    leave_a_decision(database, monkeypatch)
    work_off(database, Stages(SETTINGS, StoredEvidence(database)), SETTINGS)
    assert actions(database, "a", "b") == ["remove", "remove"]

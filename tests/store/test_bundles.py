import numpy as np
import pytest

from fnd.errors import SetupError
from fnd.models.bundle import MANIFEST, WEIGHTS, Bundle, load_bundle
from fnd.store.bundles import fetch_bundle, store_bundle
from fnd.store.tables.bundles import bundle_files
from tests.store.steps import rows


@pytest.fixture(scope="module")
def bundle():
    default = load_bundle()
    return Bundle(default.manifest, {name: np.zeros(1) for name in default.weights})


def test_a_bundle_comes_back_by_its_id(database, bundle):
    assert fetch_bundle(database, bundle.id) is None
    store_bundle(database, bundle)
    store_bundle(database, bundle)
    assert fetch_bundle(database, bundle.id).files == bundle.files


def test_a_large_file_is_stored_in_pieces(database, bundle):
    large = Bundle(bundle.manifest, {**bundle.weights, "large": np.arange(1_200_000.0)})
    store_bundle(database, large)
    assert len(rows(database, bundle_files)) == 4
    assert fetch_bundle(database, large.id).files == large.files


@pytest.mark.parametrize("name", [MANIFEST, WEIGHTS])
def test_an_altered_copy_is_refused_until_it_is_stored_again(database, bundle, name):
    store_bundle(database, bundle)
    with database.transaction() as connection:
        altered = bundle.files[name] + b" "
        connection.execute(bundle_files.update().where(bundle_files.c.name == name).values(content=altered))
    with pytest.raises(SetupError, match="restart a worker"):
        fetch_bundle(database, bundle.id)
    store_bundle(database, bundle)
    assert fetch_bundle(database, bundle.id).id == bundle.id

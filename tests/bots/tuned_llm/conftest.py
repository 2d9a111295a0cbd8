import pytest


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    pytest.importorskip("transformers")
    from tiny_models import save_base

    return save_base(tmp_path_factory.mktemp("base"))


@pytest.fixture(scope="session")
def tuned(base, tmp_path_factory):
    from tiny_models import save_tuned

    folder = tmp_path_factory.mktemp("models") / "tuned"
    save_tuned(folder, base, layers=2, prune=16)
    return folder

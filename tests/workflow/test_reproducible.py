from simulated_tables import blobs
from workflows import Lab


def test_every_file_is_the_same_with_any_cores_and_any_block(tmp_path):
    settings = {
        "methods": {
            "network": {"hidden": [2, 4]},
            "backprop": {"variables": "all"},
            "forest": {"trees": 10, "variables": "all"},
            "average": {"members": ["network", "forest"], "variables": "all"},
        },
        "variables": ["all", "stepwise_lda"],
        "sweeps": {"k": {"method": "knn", "setting": "k", "values": "1..3"}},
        "model": {"folds": 3, "repeats": 1},
    }
    table = blobs(apart=0.7)
    one = Lab.of(tmp_path / "one", table, splits={"repeats": 5}, **settings)
    two = Lab.of(tmp_path / "two", table, splits={"repeats": 5, "block": 3}, **settings)

    one.snakemake(cores=1)
    two.snakemake(cores=2)

    first, second = one.files(), two.files()
    assert {"model.kotilo", "report.html", "figures/ranking.pdf"} <= set(first)
    assert [
        name for name in first | second if first.get(name) != second.get(name)
    ] == []

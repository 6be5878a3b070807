"""The sentences that open a run's report say what its tables do."""

import pandas as pd

from topicweft.reproduce.claims.overview import overview
from topicweft.reproduce.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, NOT_TESTED

# By claim: its verdicts on three corpora, on equal terms, and on text from the model itself.
CLAIMS = {
    "sure": ([HOLDS, HOLDS, FAILS], None, HOLDS),
    "flattered": ([HOLDS] * 3, INCONCLUSIVE, HOLDS),
    "data": ([FAILS] * 3, None, HOLDS),
    "model": ([FAILS, FAILS, INCONCLUSIVE], None, FAILS),
    "split": ([HOLDS, FAILS, INCONCLUSIVE], None, FAILS),
    "doubted": ([FAILS, INCONCLUSIVE, INCONCLUSIVE], None, HOLDS),
    "people": ([NOT_TESTED] * 3, None, NOT_TESTED),
}


def test_each_claim_is_named_where_most_corpora_agree(tmp_path):
    (tmp_path / "tables").mkdir()
    columns = ["paper", "id", "short", "corpus", "stand_in", "verdict", "on_equal_terms"]
    rows = [
        ("strTM", name, name, corpus, corpus != "a", verdict, equal)
        for name, (verdicts, equal, _) in CLAIMS.items()
        for corpus, verdict in zip("abc", verdicts, strict=True)
    ]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "tables/claims.csv", index=False)
    planted = pd.DataFrame({"the claim": list(CLAIMS), "first": [claim[2] for claim in CLAIMS.values()]})
    planted.to_csv(tmp_path / "tables/planted_claims_strtm.csv", index=False)
    record = {"results": ["tables/claims.csv", "tables/planted_claims_strtm.csv"], "seeds": {"strtm": [0, 1]}}
    conditions, counts, held, failed, doubted, equal, of_data, of_model = overview(tmp_path, record)["strTM"]
    assert "2 seeds" in conditions and "b and c only stand in" in conditions
    assert "6 of the paper's 7 claims" in counts and "hold in 6 tests, fail in 8 and are inconclusive in 4" in counts
    assert held == "Reproduced on most corpora that can test them: “sure” and “flattered”."
    assert failed == "Not reproduced on most corpora: “data” and “model”."
    named = [one.split(": ")[1] for one in (doubted, equal, of_data, of_model)]
    assert named == ["“doubted”.", "“flattered”.", "“data” and “doubted”.", "“model”."]
    planted.assign(second=HOLDS).to_csv(tmp_path / "tables/planted_claims_strtm.csv", index=False)
    assert overview(tmp_path, record)["strTM"][-1] == of_data  # a model that holds at some step is not to blame
    assert overview(tmp_path, {"results": []}) == {}

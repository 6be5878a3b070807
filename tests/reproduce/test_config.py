import pytest

from topicweft.errors import SettingsError
from topicweft.reproduce.config import check_model_settings, parse_config
from topicweft.reproduce.phrasectm.settings import VARIANTS, study_logs, sweep_settings, variant_settings


def section(**settings):
    return parse_config({"run": "test", "phrasectm": {"corpora": ["pubmed"], **settings}}).phrasectm


def test_kappa_reaches_our_phrasectm_and_nothing_else():
    before, after = section(), section(kappa="5")  # --config gives nested values as strings
    assert [
        name for name in VARIANTS if variant_settings(before, name, "c", 1) != variant_settings(after, name, "c", 1)
    ] == ["phrasectm"]
    assert variant_settings(after, "phrasectm", "c", 1)["kappa"] == 5
    assert sweep_settings(before, "c", 0) == sweep_settings(after, "c", 0)


def test_stage_two_runs_only_for_the_graph():
    settings = section(seeds=[7, 3])
    fits = [(name, seed) for name in VARIANTS if VARIANTS[name].method == "phrasectm" for seed in settings.seeds]
    running = [fit for fit in fits if variant_settings(settings, fit[0], "c", fit[1]).get("stage_two") != "none"]
    assert running == [("phrasectm", 7)]


def test_the_variant_without_links_differs_from_the_printed_one_in_that_alone():
    printed, minus = (variant_settings(section(), f"phrasectm-{name}", "c", 0) for name in ("printed", "minus"))
    assert minus == {**printed, "links": False}
    assert VARIANTS["phrasectm-minus"].as_printed == VARIANTS["phrasectm-printed"].as_printed


def test_small_corpora_get_fewer_topics_and_never_more():
    assert [section(n_topics=n).topics_of("argentina") for n in (100, 10)] == [30, 10]


def test_the_sweep_starts_without_links_and_fits_no_point_twice():
    first, *points = sweep_settings(section(sweep={"kappas": [1, 10], "thresholds": [0.2, 0.4]}), "c", 0)
    assert first["links"] is False
    assert [(point["kappa"], point["link_threshold"]) for point in points] == [(1, 0.4), (10, 0.4), (10, 0.2)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": {"phrase-lda": {}}}, "unknown model 'phrase-lda'; did you mean 'phraselda'"),
        ({"models": {"ctm": {"max_itr": 3}}}, "phrasectm.models.ctm: ctm has no setting 'max_itr'"),
        ({"models": {"ctm": {"max_iter": 0}}}, "max_iter=0"),
        ({"models": {"ctm": {"miner": "builtin"}}}, "ctm.miner cannot be set here; use the `phrases` section"),
        ({"models": {"phrasectm": {"kappa": 1}}}, "use phrasectm.kappa"),
        ({"seeds": [1, 1]}, "listed twice"),
        ({"study": {"corpora": ["argentina"]}}, "'argentina', which is not in phrasectm.corpora"),
        ({"n_topics": 20, "study": {"accurate_labels": 50}}, "more than the 20 topics of pubmed"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(SettingsError, match=message):
        check_model_settings(section(**settings))


def test_a_misspelt_folder_of_logs_is_not_taken_for_an_empty_one(tmp_path):
    (tmp_path / "a.json").touch()
    assert study_logs(section(study={"logs": str(tmp_path)})) == [str(tmp_path / "a.json")]
    with pytest.raises(SettingsError, match="is not a folder"):
        study_logs(section(study={"logs": str(tmp_path / "absent")}))

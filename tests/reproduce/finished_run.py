"""A small folder that looks like a finished paper run."""

import pandas as pd
import yaml

from topicweft.phrases.matching import Mined
from topicweft.report.style import figure_to
from topicweft.reproduce.config import parse_config
from topicweft.reproduce.record import record_run
from topicweft.reproduce.tables import write_table
from topicweft.runtime.files import write_json, write_text
from topicweft.runtime.sources import project_root


def paper_settings(**changes):
    return parse_config(yaml.safe_load((project_root() / "config/paper.yaml").read_text()) | changes)


def finished_run(run, *, tau=0.5, verdict="holds", miner="autophrase", text="plain", settings=None):
    claims = {
        "paper": "strTM",
        "id": "orders-best",
        "short": "It orders best",
        "claim": text,
        "section": "5.4",
        "corpus": "ads",
        "stand_in": True,
        "verdict": verdict,
        "on_equal_terms": "",
    }
    tables = {
        "phrasectm_topics_ads": {"model": "LDA", "terms": text},
        "strtm_figure3_ordering": {"model": "strTM", "tau": tau},
        "strtm_table1_statistics": {"corpus": "ads", text: 1},
        "claims": claims,
        "claims_summary_strtm": {"the claim": "It orders best", "ads*": verdict},
    }
    results = [run / "figures/strtm_figure3_ordering.png", run / "figures/strtm_figure3_ordering.pdf"]
    with figure_to(results, (1, 1)) as figure:
        figure.text(0, 0, "tau")
    for name, row in tables.items():
        paths = [run / f"tables/{name}{suffix}" for suffix in (".csv", ".md", ".tex")]
        write_table(pd.DataFrame([row]), paths, f"{name} {text}", [f"A note, {text}"])
        results += paths
    results.append(run / "strtm/table6_with_text.md")
    write_text(results[-1], "A sentence of the corpus.")
    write_json(run / "checksums/a.json", {"downloads/a.gz": "0" * 64, str(run / "private/b.gz"): "1" * 64})
    Mined({}, {"name": miner, "reason": f"{run}/my tools/segphrase is missing"}).save(run / "phrases/ads.tsv")
    for name, seconds in {"fit/a": 1.5, "fit/b": 2.0, "score": 4.0, "write_run_report": 9.0}.items():
        write_text(run / f"logs/{name}.log", f"INFO started\nINFO done in {seconds} s\n")
    dumped = (settings or paper_settings()).model_dump(exclude={"mirror"})
    record_run([run / "checksums/a.json"], [run / "phrases/ads.tsv"], results, run / "run.json", dumped)
    return run

# A target for each table and figure of the PhraseCTM paper.


rule phrasectm_table1:
    input:
        table_files("results/<run>/tables/phrasectm_table1_corpora"),


rule phrasectm_topics:
    input:
        [table_files(f"results/<run>/tables/phrasectm_topics_{name}") for name in PHRASECTM.corpora],


rule phrasectm_figure3:
    input:
        [table_files(f"results/<run>/tables/paper_phrasectm_figure3.{name}") for name in PHRASECTM.corpora],
        figure_files("results/<run>/figures/paper_phrasectm_figure3"),
        table_files("results/<run>/tables/phrasectm_figure3_npmi"),
        figure_files("results/<run>/figures/phrasectm_figure3_npmi"),
        table_files("results/<run>/tables/phrasectm_tng_priors") if PHRASECTM.tng_grid else [],


rule phrasectm_figure4:
    input:
        expand(
            "results/<run>/figures/phrasectm_figure4_graph_{corpus}.{form}",
            corpus=PHRASECTM.corpora,
            form=["pdf", "png", "graphml"],
        ),


rule phrasectm_table2:
    input:
        "results/<run>/phrasectm/labelling.html",
        table_files("results/<run>/tables/phrasectm_table2_labelling"),


rule phrasectm_links:
    input:
        table_files("results/<run>/tables/phrasectm_link_sweep"),


rule phrasectm_stage_two:
    input:
        table_files("results/<run>/tables/phrasectm_stage_two_planted"),
        table_files("results/<run>/tables/phrasectm_stage_two_recurrence"),


rule phrasectm:
    """every table and figure of the PhraseCTM paper"""
    input:
        branch(
            bool(PHRASECTM.corpora),
            then=[
                *rules.phrasectm_table1.input,
                *rules.phrasectm_topics.input,
                *rules.phrasectm_figure3.input,
                *rules.phrasectm_figure4.input,
                *rules.phrasectm_table2.input,
                *rules.phrasectm_links.input,
                *rules.phrasectm_stage_two.input,
                *rules.phrasectm_plus.input,
            ],
        ),

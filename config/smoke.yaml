# Every rule and model on a few hundred abstracts. Every key is in docs/config.md.
run: smoke

data:
  reference: held-out
  max_documents:
    structure: {pubmed: 200}
    phrases: {pubmed: 400}
    held_out: 1000

strtm:
  corpora: [pubmed]
  seeds: [0]
  ablation_documents: 100
  curves: {sizes: [20], draws: 1, fitted_documents: 60, label_set_draws: 1, picks: [20]}
  grids:
    strtm: {pi: [0.3, 0.7]}
    htmm: {}
    lperm: {}
    plsa: {}
    nb-em: {smoothing: [0.1, 1]}

phrases:
  text:
    min_support: 2

phrasectm:
  corpora: [pubmed]
  n_topics: 8
  seeds: [0]
  tng: {grid: {gamma_bound: [1, 1000]}, words: 5000}
  half: {seeds: [0], models: [phrasectm-printed, phraselda, nmf]}
  sweep: {kappas: [0.001, 1000], thresholds: [0.2], seeds: [0]}
  planted: {cases: [{n_topics: 10}], documents: 1000}
  plus: {documents: 150, planted_topics: 6}

subjects: {corpora: [pubmed], documents: 120, seeds: [0]}

planted_claims: {subject_shares: [0.3], phrase_steps: [{phrases: 5, links: 1}], scale: 0.01}

sweeps:
  topics: {method: phraselda, corpus: pubmed, setting: n_topics, values: [4, 8]}
  pi: {method: strtm, corpus: pubmed, setting: pi, values: [0.4]}

effects: {replicates: 1, documents: 150, trials: 1}

# Both papers on PubMed abstracts, in minutes. Every key is in docs/config.md.
run: quick

data:
  reference: held-out
  max_documents:
    phrases: {pubmed: 10000}

strtm:
  corpora: [pubmed]
  seeds: [0]
  ablation_documents: 600
  curves: {sizes: [5, 20, 100], draws: 1, fitted_documents: 300, labelled_sentences: 6000, label_set_draws: 2, picks: [20]}

phrases:
  text:
    min_support: 5
  mining:
    autophrase_tokens: 2500000

phrasectm:
  corpora: [pubmed]
  n_topics: 50
  seeds: [0]
  tng: {grid: {gamma_bound: [1, 10, 1000], gamma_free: [1]}, words: 60000}
  sweep: {n_topics: 30, documents: 3000, kappas: [0.001, 1, 10, 1000], thresholds: [0.2, 0.6], seeds: [0]}
  plus: {n_topics: 15, documents: 800, planted_topics: 15}

subjects: {corpora: [pubmed], documents: 1000, seeds: [0]}

effects: {replicates: 1, documents: 1000}

# Both papers on every corpus. Every key is in docs/config.md.
run: paper

data:
  reference: wikipedia

strtm:
  corpora: [pubmed, samd, mred, hotels, ads, imdb]
  seeds: [0, 1, 2, 3, 4]
  ablation_seeds: 1
  curves: {encoder: minilm, more_corpora: [tvs, boots, bags]}

phrases:
  text:
    min_support: 5
  mining:
    autophrase_tokens: null

phrasectm:
  corpora: [newsgroups, pubmed, mathematics, chemistry, argentina]
  half: {seeds: [0]}
  sweep: {corpora: [newsgroups, argentina], documents: 8000}
  study: {corpora: [mathematics, argentina]}
  plus: {corpora: [newsgroups, pubmed, imdb, agnews]}
  planted: {seeds: [100, 101, 102]}

subjects: {corpora: [banking, stackoverflow, agnews, newsgroups, imdb], encoder: minilm}

planted_claims:
  subject_shares: [0, 0.15, 0.3, 0.45, 0.6]
  phrase_steps:
    - {phrases: 10, links: 1}
    - {phrases: 2.7, links: 1}
    - {phrases: 1, links: 1}
    - {phrases: 1, links: 0}

effects: {replicates: 30, trials: 200, corpus: imdb}

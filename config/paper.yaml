# Both papers on every corpus. Every key is in docs/config.md.
run: paper

data:
  reference: wikipedia

strtm:
  corpora: [pubmed, samd, mred, hotels, ads, imdb]
  seeds: [0, 1, 2, 3, 4]
  ablation_seeds: 1
  curves: {encoder: minilm, draws_of_all: 2}

phrases:
  text:
    min_support: 5
  mining:
    autophrase_tokens: null

phrasectm:
  corpora: [newsgroups, pubmed, mathematics, chemistry, argentina]
  sweep: {corpora: [newsgroups, argentina], documents: 8000}
  study: {corpora: [mathematics, argentina]}
  plus: {corpora: [newsgroups, pubmed, imdb]}
  planted: {seeds: [100, 101, 102]}

effects: {replicates: 30}

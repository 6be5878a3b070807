# PhraseCTM on the three Wikipedia corpora that its first author published, with the paper's 100 topics.
# We could not reach these addresses, so they are untried and have no checksums. Each may be replaced by a path.
run: authors

data:
  reference: wikipedia
  authors:
    mathematics: https://www.dropbox.com/s/816k7dkkub6kd0f/mathematics.json.gz?dl=1
    chemistry: https://www.dropbox.com/s/89f9gvrg2en0f8i/Chemistry.json.gz?dl=1
    argentina: https://www.dropbox.com/s/buo26zn074gnt5y/Argentina.json.gz?dl=1

phrases:
  text:
    min_support: 5
  mining:
    autophrase_tokens: null

phrasectm:
  corpora: [mathematics, argentina, chemistry]
  n_topics: 100
  most_topics: {}
  half: {seeds: [0]}
  sweep: {corpora: [argentina]}
  plus: {corpora: [argentina]}

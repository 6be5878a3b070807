# Every key of the released config page.
run: mine
mirror: .
tuning_fits: 6
data:
  reference: wikipedia
  max_documents: {structure: {pubmed: 500}, phrases: {pubmed: 100000}, held_out: 500}
  seed: 1
  own:
    craigslist: {path: labelled.jsonl, title: Ours, original: Ads, sentence_labels: true}
    reviews: {path: reviews.csv, text_column: review, keep: all}
  pubmed_files: ["baseline/*.xml.gz"]
  wikipedia_dump: [enwiki-latest-pages-articles.xml.bz2]
  subjects:
    argentina: {category: Argentina, depth: 3}
    bikes: {titles: phrases.txt, words: [bicycle]}
strtm:
  corpora: [craigslist]
  seeds: [0, 1]
  ablation_seeds: 1
  ablation_documents: 100
  n_topics: {craigslist: 4}
  fitness_documents: 10
  grids: {strtm: {}}
  models: {strtm: {max_iter: 20}}
  curves:
    sizes: [5, 20]
    draws: 2
    draws_of_all: 1
    fitted_documents: 500
    labelled_sentences: 1000
    scored_documents: 100
    label_set_documents: 10
    label_set_draws: 2
    picks: [10]
    encoder: null
    seed_words: {craigslist: {verdict: [recommend]}}
phrases:
  text: {stop_words: en, extra_stop_words: [ping], min_support: 3, boilerplate_documents: 4}
  mining: {miner: builtin, autophrase_folder: null, autophrase_tokens: 100000, seed: 1}
  filters: {min_documents: 2, max_phrase_words: 3, min_phrase_quality: 0.6, stop_words_at_ends: true, complete_phrases: false}
phrasectm:
  corpora: [pubmed, argentina]
  n_topics: 20
  most_topics: {argentina: 10}
  seeds: [0]
  kappa: 10
  models: {tng: {max_iter: 200}}
  tng: {grid: {}, words: 100000}
  half: {seeds: [0], models: [phrasectm]}
  sweep: {corpora: [pubmed], kappas: [1], thresholds: [0.2], threshold_kappa: 10, n_topics: 10, documents: 500, seeds: [0]}
  planted: {cases: [{n_topics: 10, variance: 4, correlation: 0.7}], documents: 500, seeds: [100]}
  plus: {corpora: [pubmed], n_topics: 10, documents: 500, planted_topics: 10}
  study: {corpora: [pubmed], accurate_labels: 5, logs: null}
planted_claims:
  subject_shares: [0.0, 0.5]
  phrase_steps: [{phrases: 3, links: 0.9}]
  scale: 0.1
  seeds: [0]
effects: {replicates: 2, documents: 300}
analysis:
  structure: {method: strtm, settings: {n_topics: 4}}
  phrases: null
  formula: shop + date
  cluster: author
  corpora:
    reviews: {structure: {settings: {n_topics: 4}}}

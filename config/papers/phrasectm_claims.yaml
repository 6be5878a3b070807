# What the PhraseCTM paper claims, in our words. docs/claims.md explains the keys and the tests.
# A bare model lists its phrases by probability, as in the paper. Its figures come from phrasectm.yaml.

claims:
  - id: sparse-phrases
    short: Phrases are much sparser than words
    claim: A document has far fewer phrases than words, which we read as under a fifth as many.
    section: 4, Table 1
    measure: per_document
    beats: {words: [phrases]}
    times: 5

  - id: most-coherent
    short: PhraseCTM has the most coherent topics
    claim: PhraseCTM's topics have a higher NPMI than those of PhraseLDA, TNG, and LDA and CTM on phrases.
    section: 4.1, Figure 3
    measure: npmi
    beats: {phrasectm-printed: [phraselda, tng, lda, ctm]}
    planted: true
    printed: &ranking A ranking in words; our copy lacks the bars.

  - id: links-help
    short: The links improve coherence
    claim: The links between phrases and their words raise NPMI over the same model without them.
    section: 4.1, Figure 3
    measure: npmi
    beats: {phrasectm-printed: [phrasectm-minus]}
    planted: true
    printed: *ranking

  - id: beats-phraselda
    short: PhraseCTM beats PhraseLDA
    claim: Linking only the coherent phrases is better than PhraseLDA's one topic for all the words of any phrase.
    section: 4.1, Figure 3
    measure: npmi
    beats: {phrasectm-printed: [phraselda]}
    planted: true
    printed: *ranking

  - id: level-without-links
    short: Without links it is level with PhraseLDA
    claim: Without its links, PhraseCTM is comparable to PhraseLDA.
    section: 4.1, Figure 3
    measure: npmi
    matches: {phrasectm-minus: [phraselda]}
    within: 0.02
    printed: *ranking

  - id: ctm-alone-is-poor
    short: CTM on phrases alone does badly
    claim: CTM on the phrases alone is less coherent than PhraseCTM(-) and PhraseLDA, which also read the words.
    section: 1 and 4.1, Figure 3
    measure: npmi
    beats: {phrasectm-minus: [ctm], phraselda: [ctm]}
    planted: true
    printed: *ranking

  - id: lda-alone-is-poor
    short: LDA on phrases alone does badly
    claim: LDA on the phrases alone is less coherent than PhraseCTM(-) and PhraseLDA.
    section: 4.1, Figure 3
    measure: npmi
    beats: {phrasectm-minus: [lda], phraselda: [lda]}
    printed: *ranking

  - id: tng-beats-phrases-alone
    short: TNG beats LDA and CTM on phrases
    claim: TNG is more coherent than LDA and CTM on the phrases alone.
    section: 4.1, Figure 3
    measure: npmi
    beats: {tng: [lda, ctm]}
    planted: true
    printed: *ranking

  - id: phraselda-beats-tng
    short: PhraseLDA beats TNG
    claim: PhraseLDA, whose phrases are mined beforehand, is more coherent than TNG.
    section: "2"
    measure: npmi
    beats: {phraselda: [tng]}
    planted: true
    printed: *ranking

  - id: finds-edges
    short: Stage two finds correlated topics
    claim: Stage two finds correlated topics in real text, which we read as at least one edge.
    section: 3.3 and 4.2, Figure 4
    measure: edges
    beats: {variational: [0]}
    planted: true
    printed: A part of one graph, with no threshold.

  - id: labelled-faster
    short: People label PhraseCTM's topics faster
    claim: People label PhraseCTM's topics faster than those of CTM on words. Our study shows our defaults' topics.
    section: 4.2, Table 2
    measure: minutes
    beats: {PhraseCTM: [CTM on words]}

  - id: graph-helps-readers
    short: Phrases and edges help readers
    claim: Topics of phrases are easier to read than topics of words, and the edges help people to understand a corpus.
    section: 1 and 4.2, Figure 4
    untestable: It needs human readers. Figure 4 shows our graphs.

  - id: stage-one-will-not-do
    short: Stage one's covariance cannot serve
    claim: The covariance of stage one cannot give the phrase topics' correlations, since words shape it too.
    section: "3.3"
    untestable: The paper measures nothing, and the planted documents have no words.

  - id: tng-does-not-scale
    short: TNG does not scale
    claim: TNG is too costly for the large corpora.
    section: "4.1"
    untestable: It is about MALLET's TNG on the authors' machine. The run fits our own TNG to every corpus.

# Ours, about the model as printed. The paper makes no such claim, so they are counted apart.
questions:
  - id: edges-recur
    short: Stage two's edges recur
    claim: Its edges are no accident, which we read as most of those in one half of a corpus being edges of the other.
    measure: recurring
    beats: {variational: [0.5]}

  - id: recovers-correlations
    short: Stage two recovers true correlations
    claim: Stage two gives the phrase topics' correlations, which we read as finding most of those that are planted.
    measure: found
    beats: {variational: [0.5]}

improvements:
  - id: defaults-beat-printed
    short: Our defaults beat the paper's
    claim: With phrases in the paper's order, our defaults give a higher NPMI than the paper's settings.
    measure: npmi_unfitted
    beats: {phrasectm: [phrasectm-printed]}

  - id: defaults-beat-baselines
    short: Our defaults beat every baseline
    claim: With phrases in the paper's order, our defaults beat PhraseLDA, TNG, and LDA and CTM on phrases.
    measure: npmi_unfitted
    beats: {phrasectm: [phraselda, tng, lda, ctm]}

  - id: cohesion-helps
    short: Ranking by cohesion raises NPMI
    claim: Listing first the phrases that share documents raises NPMI in a reference that lacks the fitted documents.
    measure: npmi_unfitted
    beats: {phrasectm/cohesion: [phrasectm]}

  - id: cohesion-beats-baselines
    short: Ranked so, our defaults beat every baseline
    claim: With every model ranked by cohesion, our defaults beat the four baselines in a reference without the fitted documents.
    measure: npmi_unfitted
    beats: {phrasectm/cohesion: [phraselda/cohesion, tng/cohesion, lda/cohesion, ctm/cohesion]}

  - id: plus-beats-baselines
    short: PhraseCTM+ beats the usual baselines
    claim: By the headline NPMI, PhraseCTM+ beats the paper's four baselines, NMF and k-means.
    measure: npmi_unfitted
    beats:
      phrasectm-plus/cohesion: [phraselda/cohesion, tng/cohesion, lda/cohesion, ctm/cohesion, nmf/cohesion, clusters/cohesion]

  - id: monte-carlo-finds-more
    short: Monte Carlo EM finds more true edges
    claim: Stage two by Monte Carlo EM finds more of the planted correlations than stage two as printed.
    measure: found
    beats: {monte-carlo: [variational]}

  - id: monte-carlo-edges-are-true
    short: Over 90% of its edges are true
    claim: Over 90% of Monte Carlo EM's edges were planted, the case with nothing to find included.
    measure: "true"
    beats: {monte-carlo: [0.9]}

  - id: monte-carlo-edges-recur
    short: Most of its edges recur in real text
    claim: Most of the edges that Monte Carlo EM finds in one half of a corpus are edges of the other.
    measure: recurring
    beats: {monte-carlo: [0.5]}

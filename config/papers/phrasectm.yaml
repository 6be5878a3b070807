# The figures that Huang, Wang, Chen, Jiang and Wong print in "PhraseCTM: Correlated Topic Modeling on Phrases within
# Markov Random Fields". They are theirs: tables show them beside ours, and only Table 1 is used, for the size of planted text.

# Table 1: |V|, |V(P)|, |W|, |W(P)|, |D|, |W|/|D| and |W(P)|/|D|.
table1:
  columns: [word_types, phrase_types, words, phrases, documents, words_per_document, phrases_per_document]
  rows:
    20 Newsgroups: [22787, 4245, 1361843, 51024, 18828, 72.3, 2.7]
    Argentina: [20847, 5505, 1052674, 98502, 8617, 122.2, 11.4]
    Mathematics: [43779, 27371, 6062815, 594704, 27947, 216.9, 21.3]
    Chemistry: [76265, 67979, 11346781, 1546088, 60375, 187.9, 25.6]
    PubMed: [34125, 24233, 11274350, 968928, 99214, 113.6, 9.8]

# Figure 3: our copy of the paper lacks the bars. This is the ranking that section 4.1 describes, best first.
figure3:
  n_topics: 100
  ranking: [[phrasectm-printed], [phrasectm-minus, phraselda], [tng], [lda, ctm]]

# Table 2: the minutes that 10 people took to reach 50 accurate labels.
table2:
  accurate_labels: 50
  rows:
    - {group: A, model: word-ctm, corpus: mathematics, minutes: 12.4}
    - {group: B, model: word-ctm, corpus: argentina, minutes: 14.0}
    - {group: average, model: word-ctm, corpus: all, minutes: 13.2}
    - {group: A, model: phrasectm, corpus: argentina, minutes: 7.5}
    - {group: B, model: phrasectm, corpus: mathematics, minutes: 6.7}
    - {group: average, model: phrasectm, corpus: all, minutes: 7.1}

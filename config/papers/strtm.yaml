# The figures that Wang, Zhang and Zhai print in "Structural Topic Model for Latent Topical Structure Analysis".
# They are theirs: tables show them beside ours, and only Table 1 is used, for the size of planted text.

table1:
  Ads:
    documents: 8031
    vocabulary: 21993
    sentences_per_document: 8.0
    labelled_documents: 302
    labelled_sentences_per_document: 7.1
    tokens_per_sentence: 14.1
    labels: 11
  Review:
    documents: 1991
    vocabulary: 14507
    sentences_per_document: 13.9
    labelled_sentences_per_document: 5.1
    tokens_per_sentence: 20.0
    labels: 12

table2:
  Ads:
    plsa: {kl: 0.743, p: 0.023}
    lperm: {kl: 1.101, p: 1.0e-4}
    htmm: {kl: 0.572, p: 0.007}
    strtm: {kl: 0.372}

table3:
  Ads:
    plsa: {accuracy: 0.432, recall: 0.649, precision: 0.457}
    lperm: {accuracy: 0.610, recall: 0.514, precision: 0.471}
    htmm: {accuracy: 0.606, recall: 0.588, precision: 0.443}
    nb-em: {accuracy: 0.528, recall: 0.337, precision: 0.612}
    strtm: {accuracy: 0.747, recall: 0.674, precision: 0.620}

table4:
  Review:
    plsa: {accuracy: 0.342, recall: 0.278, precision: 0.250}
    lperm: {accuracy: 0.286, recall: 0.205, precision: 0.184}
    htmm: {accuracy: 0.369, recall: 0.131, precision: 0.149}
    nb-em: {accuracy: 0.341, recall: 0.354, precision: 0.431}
    strtm: {accuracy: 0.541, recall: 0.398, precision: 0.323}

table5:
  Ads:
    plsa: {top: 0.496, top_p: 4.0e-12, bottom: 0.542, bottom_p: 0.004}
    lperm: {top: 0.669, top_p: 0.003, bottom: 0.505, bottom_p: 8.0e-4}
    htmm: {top: 0.683, top_p: 0.004, bottom: 0.579, bottom_p: 0.003}
    nb-em: {top: 0.492, top_p: 1.0e-12, bottom: 0.539, bottom_p: 0.002}
    strtm: {top: 0.752, bottom: 0.644}

# The means, and the one share ordered perfectly, that section 5.4 gives in its text.
figure3:
  Ads:
    lperm: {tau: 0.566}
    htmm: {tau: 0.332}
    strtm: {tau: 0.619, perfect: 0.529}
  Review:
    lperm: {tau: 0.08}
    htmm: {tau: 0.286}
    strtm: {tau: 0.398}

# What the strTM paper claims, in our words. docs/claims.md explains the keys and the tests.
# A bare model has the supervision that the paper gives it, and for a second verdict the same as all the others.
# Its figures come from strtm.yaml.

claims:
  - id: lowest-kl
    short: strTM has the lowest KL
    claim: strTM's transitions are closer to the true ones than those of pLSA, lPerm and HTMM.
    section: 5.2, Table 2
    measure: kl
    beats: {strtm: [plsa, lperm, htmm]}
    planted: true

  - id: best-accuracy
    short: strTM labels sentences most accurately
    claim: strTM labels sentences more accurately than pLSA, lPerm, HTMM and NB+EM.
    section: 5.3, Tables 3 and 4
    measure: accuracy
    beats: {strtm: [plsa, lperm, htmm, nb-em]}
    planted: true

  - id: best-recall
    short: strTM has the best recall
    claim: strTM has a higher recall than pLSA, lPerm, HTMM and NB+EM.
    section: 5.3, Tables 3 and 4
    measure: recall
    beats: {strtm: [plsa, lperm, htmm, nb-em]}

  - id: best-precision
    short: strTM has the best precision on ads
    claim: On the ads, strTM also has a higher precision than the four baselines.
    section: 5.3, Table 3
    measure: precision
    made_for: Ads
    beats: {strtm: [plsa, lperm, htmm, nb-em]}

  - id: beats-lperm
    short: strTM labels better than lPerm
    claim: Local transitions label sentences better than lPerm's one global order.
    section: 5.3, Tables 3 and 4
    measure: accuracy
    beats: {strtm: [lperm]}
    planted: true

  - id: beats-htmm
    short: strTM labels better than HTMM
    claim: A full transition matrix labels sentences better than HTMM's choice between staying and switching.
    section: 5.3, Tables 3 and 4
    measure: accuracy
    beats: {strtm: [htmm]}
    planted: true

  - id: far-beyond-htmm
    short: strTM is 46% more accurate than HTMM on reviews
    claim: On the reviews, strTM's accuracy is over 46% above HTMM's.
    section: 5.3, Table 4
    measure: accuracy
    made_for: Review
    stand_ins: []
    beats: {strtm: [htmm]}
    times: 1.46

  - id: beats-naive-bayes
    short: strTM labels better than NB+EM
    claim: strTM labels sentences better than semi-supervised Naive Bayes.
    section: "6"
    measure: accuracy
    beats: {strtm: [nb-em]}

  - id: best-on-regular
    short: strTM is best on documents of high fitness
    claim: On the held-out documents that best follow the usual order, strTM is more accurate than every baseline.
    section: 5.3, Table 5
    measure: fitness
    beats: {strtm/top: [plsa/top, lperm/top, htmm/top, nb-em/top]}

  - id: best-on-irregular
    short: strTM is best on documents of low fitness
    claim: On the other half too, strTM is more accurate than every baseline.
    section: 5.3, Table 5
    measure: fitness
    beats: {strtm/bottom: [plsa/bottom, lperm/bottom, htmm/bottom, nb-em/bottom]}

  - id: drops-on-irregular
    short: strTM's accuracy drops at low fitness
    claim: strTM is less accurate on the half of low structural fitness.
    section: 5.3, Table 5
    measure: fitness
    beats: {strtm/top: [strtm/bottom]}

  - id: bags-ignore-fitness
    short: pLSA and NB+EM are unmoved by fitness
    claim: pLSA and NB+EM ignore order, so their accuracy changes little between the halves.
    section: 5.3, Table 5
    measure: fitness
    matches: {plsa/top: [plsa/bottom], nb-em/top: [nb-em/bottom]}
    within: 0.1  # about the change that the paper calls a drop in strTM

  - id: orders-best
    short: strTM orders sentences best
    claim: strTM puts sentences back in order better than lPerm and HTMM.
    section: 5.4, Figure 3
    measure: tau
    beats: {strtm: [lperm, htmm]}
    planted: true

  - id: ads-are-easier
    short: Ads are easier to order than reviews
    claim: Every model orders apartment ads better than film reviews.
    section: 5.4, Figure 3
    measure: tau
    made_for: Ads
    stand_ins: [ads, imdb]
    beats: {strtm: [strtm/reviews], lperm: [lperm/reviews], htmm: [htmm/reviews]}

  - id: half-perfect
    short: strTM restores over half of the ads exactly
    claim: strTM restores the exact order of over half of the ads.
    section: "5.4"
    measure: perfect
    made_for: Ads
    stand_ins: [ads]
    beats: {strtm: [0.5]}

  - id: meaningful-topics
    short: strTM's topics and transitions make sense
    claim: >-
      The topics and transitions make sense: ads open with size, features and address, go from size to features,
      and close with contact details.
    section: 5.2, Figure 2
    untestable: It is a reader's judgement of a picture. Figure 2 shows ours.

  - id: natural-mistakes
    short: Some wrong orders read better than the original
    claim: Some of the orders that count as wrong are more natural than the original.
    section: 5.4, Table 6
    untestable: It needs human readers. Table 6 lists our near misses.

  - id: skewed-by-priors
    short: Variational Bayes gives more skewed distributions
    claim: Variational Bayes gives more skewed word and state distributions than plain EM.
    section: "4"
    untestable: The paper cites this and measures nothing, and the run has no fit by plain EM.

# Ours, about the model as printed. The paper makes no such claim, so they are counted apart.
questions:
  - id: best-on-new-documents
    short: strTM labels new documents most accurately
    claim: The lead remains on held-out documents that bring no labels.
    measure: held_out
    beats: {strtm: [plsa, lperm, htmm, nb-em]}

  - id: leads-without-labels
    short: strTM leads when none sees labels
    claim: The lead also remains when no model sees a label, and all have their topics aligned afterwards.
    measure: accuracy
    beats: {strtm/aligned: [plsa/aligned, lperm/aligned, htmm/aligned]}

  - id: orders-best-unaided
    short: strTM orders best in a free search
    claim: The lead remains when the search is not handed the original order, and beside a regression on position.
    measure: free_tau
    beats: {strtm: [lperm, htmm, ridge]}

improvements:
  - id: plus-kl
    short: strTM+ has a lower KL than strTM
    claim: strTM+'s transitions are closer to the true ones than strTM's.
    measure: kl
    beats: {strtm-plus: [strtm]}

  - id: plus-accuracy
    short: strTM+ labels better than strTM
    claim: From document labels, strTM+ labels sentences more accurately than strTM.
    measure: accuracy
    beats: {strtm-plus: [strtm]}

  - id: plus-accuracy-unlabelled
    short: strTM+ also does so without labels
    claim: Without any labels, strTM+'s topics match the sentence labels better than strTM's.
    measure: accuracy
    beats: {strtm-plus/aligned: [strtm/aligned]}

  - id: plus-best-accuracy
    short: strTM+ labels better than every baseline
    claim: With each document's set of labels known, strTM+ is more accurate than every other model, trivial ones included.
    measure: accuracy
    beats: {strtm-plus: &all [strtm/throughout, plsa, plsa/aligned, lperm, lperm/labels, htmm, htmm/labels, nb-em, position alone, majority label]}

  - id: plus-best-on-new-documents
    short: strTM+ also does so on new documents
    claim: It also is on held-out documents that bring no labels.
    measure: held_out
    beats: {strtm-plus: *all}

  - id: plus-orders-best
    short: strTM+ orders best
    claim: strTM+ orders sentences better than strTM, lPerm, HTMM and a regression on position, under the paper's protocol.
    measure: tau
    beats: {strtm-plus: [strtm, lperm, htmm, ridge]}

  - id: plus-orders-best-unaided
    short: strTM+ orders best in a free search
    claim: strTM+ also orders best when the search is not handed the original order.
    measure: free_tau
    beats: {strtm-plus: [strtm, lperm, htmm, ridge]}

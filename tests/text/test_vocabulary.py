from topicweft.corpus import Corpus, Document
from topicweft.text.counting import count_matrix
from topicweft.text.terms import choose_words, word_ids
from topicweft.text.tokens import tokenize

TEXTS = ["the tea tea pot 12 www.example.org", "", "the pot 3D 12 www.example.org", "pot 3D cup"]
TOKENS = tokenize(Corpus(Document(text, (text,)) for text in TEXTS))


def test_words_are_ranked_by_documents_not_by_uses():
    assert choose_words(TOKENS, {"the"}, min_documents=1) == ["pot", "3d", "cup", "tea"]
    assert choose_words(TOKENS, set(), min_documents=2) == ["pot", "3d", "the"]


def test_counts_keep_empty_rows_and_leave_out_unknown_words():
    counts = count_matrix(word_ids(TOKENS, ["tea", "pot", "unseen"]), TOKENS.document_token_starts, 3)
    assert counts.toarray().tolist() == [[2, 1, 0], [0, 0, 0], [0, 1, 0], [0, 1, 0]]

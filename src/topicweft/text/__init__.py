"""From text to sentences, words and vocabularies."""

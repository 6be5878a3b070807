"""How often a document lands in the topic of the subject that people gave it."""

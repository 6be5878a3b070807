"""Compiled hot loops: arrays in, arrays out.

In shapes, D counts documents, S sentences, N tokens, V terms, K topics and H a chain's states. An array of `starts`
has an entry more than the runs that it marks: run i is starts[i]:starts[i + 1].
"""

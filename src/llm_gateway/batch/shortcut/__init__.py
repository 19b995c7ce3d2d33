"""Labels most rows from their embeddings, where the chat model has checked that.

`blocks` has the rows and the two models, and the rest is pure. `ruling` picks one of two ways: a chat model that is
seldom wrong does the `teaching`, and one that is often wrong only the `checking`. The same rows and answers always
lead to the same questions, so a run that was killed retraces its steps for free.
"""

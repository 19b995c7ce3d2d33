"""Labels most rows from their embeddings, where the chat model has checked that.

`blocks` has the rows and the two models, and the rest is pure. `ruling` picks one of two ways. In `teaching`, the
classifier only imitates the chat model, and an `audit` bounds what that loses. A model that the catalog marks as weak
does the `checking` instead. The same rows and answers always lead to the same questions, so a run that was killed
retraces its steps for free.
"""

"""Digests of a command's output.

`decide` says which kind an output gets. Where Claude would have seen it whole, `subtraction` only takes out known
noise. Where Claude Code would have cut it, `selection` picks lines, `of_failure` or `of_success`, into a `draft`.
"""

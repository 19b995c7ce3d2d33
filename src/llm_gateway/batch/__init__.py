"""`labelling` or `generation` does a row, `runner` does them all, `store` keeps them."""

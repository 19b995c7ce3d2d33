"""One instruction over many rows: `labelling` or `generation` does one, `runner` does all, `store` keeps them."""

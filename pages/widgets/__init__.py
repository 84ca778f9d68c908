"""Controls and panels that pages share, each with its own callbacks."""

"""Flask plumbing: who may ask, where their work is kept, the cache, and background jobs."""

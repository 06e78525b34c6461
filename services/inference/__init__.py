"""Model loading, request scheduling and result caching."""

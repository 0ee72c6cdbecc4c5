"""Which cues a monocular depth estimator reads, after van Dijk and de Croon (2019)."""

"""`python -m benchmarks` times every feature. `python -m benchmarks.NAME` compares with a peer or checks a figure."""

"""Each case is a function of a `Bench` that yields rows."""

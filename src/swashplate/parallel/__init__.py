"""Mapping work over threads, processes or a Dask cluster, with progress."""

from swashplate.parallel.blas import one_blas_thread
from swashplate.parallel.choice import has_cluster, thread_count, workers
from swashplate.parallel.mapping import map_work, track

__all__ = ["has_cluster", "map_work", "one_blas_thread", "thread_count", "track", "workers"]

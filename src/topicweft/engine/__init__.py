"""One fitting loop, over chunks of documents that lie in memory, on disk, or with Dask workers."""

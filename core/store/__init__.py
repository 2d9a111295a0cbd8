"""What sparring keeps on disk: the results database, games.csv and files of arrays."""

from sparring.core.files.versions import FileFormat
from sparring.core.store.array_files import load_arrays, save_arrays
from sparring.core.store.database import Store, read_store, write_store

__all__ = ["FileFormat", "Store", "load_arrays", "read_store", "save_arrays", "write_store"]

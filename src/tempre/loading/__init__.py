"""Using the systems that a run has trained. `tempre` itself exports the names in `__all__`."""

from tempre.loading.loaded_system import LoadedSystem, load_system

__all__ = ["LoadedSystem", "load_system"]

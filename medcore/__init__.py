"""The MedCore library: arrays and tables in, frozen dataclasses out."""

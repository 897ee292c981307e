"""The parts of the cosmesis pages."""

"""Every feature through every interface, at the usual size and ten times that."""

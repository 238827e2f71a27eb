"""The steps by which `shape` fits a folded light curve."""

"""The Spectra page: sparse eigenspectra under a ρ slider, and CV classification."""

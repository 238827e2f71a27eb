"""The Cepheids page: shape against period, its breaks, and the Hertzsprung progression."""

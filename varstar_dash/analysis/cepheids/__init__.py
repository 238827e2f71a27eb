"""Structure along period: breaks, the progression and period-luminosity relations."""

"""What is known of each star: stored columns, joined ones and formulas, each described once."""

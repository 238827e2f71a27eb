"""Arrays in, arrays out: one method a module, no files and no Dash."""

"""The Data page: what each collection holds, where it came from and what it lacks."""

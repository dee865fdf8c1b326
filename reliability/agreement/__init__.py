"""Agreement on categories, ranks and methods."""

"""NF-e reading, products and stock."""

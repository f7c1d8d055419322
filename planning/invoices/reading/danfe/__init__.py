"""The printed form of an invoice, read from where its words lie on the page."""

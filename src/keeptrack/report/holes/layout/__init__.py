"""What the page and the figures share: where each hole is drawn, in which colour, and where its ID goes."""

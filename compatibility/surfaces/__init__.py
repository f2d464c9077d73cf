"""One module for each public surface. Each turns it into the lines of a snapshot."""

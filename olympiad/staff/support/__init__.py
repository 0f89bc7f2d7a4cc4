"""One archive from which someone elsewhere can tell why a hall fails."""

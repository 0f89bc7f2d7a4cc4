"""Taking hand-ins, running and scoring each in a Job, and ranking the entrants."""

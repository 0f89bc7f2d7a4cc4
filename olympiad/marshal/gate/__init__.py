"""The way in: login, the waiting page, and the answer to Traefik for every request."""

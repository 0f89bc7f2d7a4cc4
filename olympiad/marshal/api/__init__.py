"""The one way to ask the marshal for something: typed requests, a server and a client."""

"""What a request is. These modules are pure, so any code may import them."""

"""Tables, pictures and slips: what the operations return, put into a form for people."""

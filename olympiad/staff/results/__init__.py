"""The results: a ranked table to post and, apart from it, what is behind each figure.

`from_hall`, `from_collections` and `from_sheet` each make `Results`, and `writing` writes them.
"""

from pypdfium2 import PdfDocument


def pages(file):
    """The text of each page of a PDF."""
    return [page.get_textpage().get_text_range() for page in PdfDocument(file.read_bytes())]

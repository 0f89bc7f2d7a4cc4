"""The gate's web server, with the pages for contestants, the staff and the wall."""

"""One attempt as rows to draw: lanes, matrix, arguments and transcript, with their text and HTML."""

"""Reads tables as users save them: delimited text, workbooks and Markdown."""

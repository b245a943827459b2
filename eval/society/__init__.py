"""The history of a society, as data to draw. docs/analysis.md defines each measure."""

"""The state of a resident, and the rules that alone may change it."""

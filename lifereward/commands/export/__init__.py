"""`lifereward export`: what a run made, in forms that need no lifereward."""

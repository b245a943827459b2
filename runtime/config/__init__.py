"""Reading and checking settings, and loading the plug-ins that they name."""

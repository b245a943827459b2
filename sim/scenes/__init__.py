"""What both clocks use: the stage that scenes share, and talk."""

"""What both clocks play: the stage that scenes share, and talk."""

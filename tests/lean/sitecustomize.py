"""With this folder on PYTHONPATH, Python starts without two libraries that few jobs need.

peft and transformers import them wherever they are installed, which takes seconds each time.
"""

import sys

sys.modules["bitsandbytes"] = None
sys.modules["sklearn"] = None

"""Tell melanoma from other skin lesions in dermoscopy images, and show why.

Research software, not a medical device.
"""

import lazy_loader

from dermoscopy._about import VERSION

__version__ = VERSION
# The public names are listed in __init__.pyi and load on first use, for a quick start.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

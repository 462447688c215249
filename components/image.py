"""The container that every component runs in. It must hold Skypicket, as nothing is installed at run time."""

from kfp import dsl

from skypicket import __version__

IMAGE = f"skypicket:{__version__}"
component = dsl.component(base_image=IMAGE, install_kfp_package=False)

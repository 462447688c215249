"""Image in, boxes out. Every score and every deployment goes through this package.

It keeps to Python 3.10, NumPy, OpenCV and one back end, which is what a Jetson has.
"""

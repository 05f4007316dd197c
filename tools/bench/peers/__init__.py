"""The benchmark's jobs, done as well as we know how with OpenCV and with Blender."""

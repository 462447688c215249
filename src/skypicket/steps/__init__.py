"""The pipeline's steps. Each is one function, `run`: a context and input folders in, one output folder out."""

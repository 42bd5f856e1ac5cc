"""Reading users' files, and writing run folders. Nothing here imports TensorFlow."""

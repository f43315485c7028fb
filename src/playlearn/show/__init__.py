"""Progress, pictures, video and windows."""

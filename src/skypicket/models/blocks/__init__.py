"""The papers' blocks. Feature maps are (batch, channels, height, width), of any size."""

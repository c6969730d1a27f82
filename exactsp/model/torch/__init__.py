"""Reading a PyTorch loss. Only the modules inside import PyTorch."""

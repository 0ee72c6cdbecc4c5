"""Messages and files to arrays. Nothing here imports ROS or a neural network library."""

"""What an agent keeps when its history is shed. Pure: files, time and text come in as arguments."""

"""Wikimedia's dumps: finding and downloading them, cutting them into chunks, and parsing each chunk on its own."""

"""Topic discovery: clusters many texts and labels each cluster."""

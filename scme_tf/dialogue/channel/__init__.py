"""What lies between the user and the system: mishearing."""

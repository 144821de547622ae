"""OpenAlex and the World Bank, from their APIs or from files, landed as they are described."""

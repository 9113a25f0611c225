"""The Gemini API, Gemini CLI and Google's Agent Development Kit."""

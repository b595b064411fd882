"""What is said in a video: captions, voice detection, Whisper, and matching words. Importing this loads no model."""

DEFAULT_WHISPER = "openai/whisper-base"

"""What the commands say. These modules turn records into sentences, and no code reads a sentence back."""

"""What each figure draws, as plain shapes. `painter` turns them into pixels."""

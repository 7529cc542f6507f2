package eval

// IsFault reports whether the status is failed or errored.
func (s Status) IsFault() bool { return s == Failed || s == Errored }

// IsFault reports whether a deciding score failed or errored.
func (s Score) IsFault() bool { return !s.Advisory && s.Status.IsFault() }

package eval

// IsFault reports whether the status is failed or errored.
func (s Status) IsFault() bool { return s == Failed || s == Errored }

// IsFault reports whether a deciding score failed or errored.
func (s Score) IsFault() bool { return !s.Advisory && s.Status.IsFault() }

// IsFailure reports whether a deciding score failed.
func (s Score) IsFailure() bool { return !s.Advisory && s.Status == Failed }

// The statuses that a Field has beside those of a score. Known marks store them, so they never change.
const (
	FieldMissing = "missing"
	FieldExtra   = "extra"
	// FieldOutOfOrder is for an expected call that was made at the wrong point.
	FieldOutOfOrder = "out_of_order"
)

// IsWrong reports whether the field counts against the target. It does unless it passed or could not be measured.
func (f Field) IsWrong() bool { return f.Status != string(Passed) && f.Status != string(Errored) }

package report

import (
	"audition/engine/eval"
	"audition/engine/report/internal/analysis/labels"
	"audition/engine/report/internal/analysis/shards"
)

// Pick chooses the turns that Rows takes.
type Pick = labels.Pick

// Rows turns a session's replies into rows for review and labelling, in input order.
func Rows(s *eval.Session, pick Pick) []eval.Row { return labels.Rows(s, pick) }

// Merge joins all the shards of one suite, given in any order, into the session
// that an unsharded run would have made. Its ID and times are left empty.
// The error names every shard that is missing, repeated, unfinished or mismatched.
func Merge(parts []*eval.Session) (eval.Session, error) { return shards.Merge(parts) }

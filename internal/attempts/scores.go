package attempts

import (
	"slices"
	"strings"

	"audition/engine/eval"
)

// Decided reports whether a status is a verdict: passed or failed.
func Decided(status eval.Status) bool { return status == eval.Passed || status == eval.Failed }

// ScoresAt returns a turn's scores, or the whole conversation's.
func ScoresAt(c *eval.Conversation, turn int) []eval.Score {
	switch {
	case turn == eval.WholeConversation:
		return c.Scores
	case turn > len(c.Turns):
		return nil
	}
	return c.Turns[turn-1].Scores
}

// IsJudged reports whether a judge gave the score, or it is the mean of several among its turn's scores.
func IsJudged(score *eval.Score, turnScores []eval.Score) bool {
	return score.Judge != "" || score.FromReferenceJudge() ||
		slices.ContainsFunc(turnScores, func(other eval.Score) bool { return IsShareOf(&other, score) })
}

// IsShareOf reports whether share is one judge's part in a mean, as judge:offline is in judge.
func IsShareOf(share, mean *eval.Score) bool {
	return share.Advisory && strings.HasPrefix(share.Name, mean.Name+":")
}

// CheckedFields leaves out a judge's fields, which are claims in its own words.
func CheckedFields(score *eval.Score) []eval.Field {
	if score.Judge != "" {
		return nil
	}
	return score.Fields
}

// IsFailedField includes a document's missing and extra fields.
func IsFailedField(f eval.Field) bool {
	return f.Status == string(eval.Failed) || f.Status == eval.FieldMissing || f.Status == eval.FieldExtra
}

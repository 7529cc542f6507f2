package compare

import (
	"iter"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// offlineDigestPrefix begins the version of its rules that the offline judge puts in a score's digest.
// The first release put none, and a model's digest is a hash.
const offlineDigestPrefix = eval.Offline + "/"

// otherOfflineRules reports whether another version of the offline judge scored the earlier side,
// and whether it gave a verdict that the later side's might not give.
func otherOfflineRules(before, after *attempts.Set) (other, matters bool) {
	for _, now := range offlineScores(after) {
		for turn, was := range offlineScores(before) {
			// Every version passes a copy of the reference.
			isCopy := turn.ReferenceReply != nil && turn.Text == *turn.ReferenceReply
			if was.Judge == now.Judge && was.Digest != now.Digest {
				if other = true; !isCopy {
					return true, true
				}
			}
		}
		break // one version judged the later side
	}
	return other, false
}

// misjudgedBefore reports whether an earlier failure may have been the older offline rules' own, and so cannot
// excuse a later one: they failed many right replies, and the bot has since said something else.
func (m *Pairing) misjudgedBefore(p sighting, earlier *eval.Turn) bool {
	return m.Edits.OfflineRules && p.first.FromReferenceJudge() &&
		!slices.ContainsFunc(m.After.All(), func(c *eval.Conversation) bool { return attempts.TurnAt(c, p.seenAt).Text == earlier.Text })
}

func offlineScores(side *attempts.Set) iter.Seq2[*eval.Turn, *eval.Score] {
	return func(yield func(*eval.Turn, *eval.Score) bool) {
		for _, c := range side.Attempts {
			for turn, score := range c.AllScores() {
				offline := score.Judge != "" && score.FromReferenceJudge() && (score.Digest == "" || strings.HasPrefix(score.Digest, offlineDigestPrefix))
				if offline && score.Value != nil && !yield(attempts.TurnAt(c, turn), score) {
					return
				}
			}
		}
	}
}

package gate

import (
	"iter"
	"strings"

	"audition/engine/eval"
	"audition/internal/attempts"
)

// offlineDigestPrefix begins the version of its rules that the offline judge puts in a score's digest.
// The first release put none, and a model's digest is a hash.
const offlineDigestPrefix = eval.Offline + "/"

// addOfflineVersions counts another version of the offline judge as another judge.
func (e *edits) addOfflineVersions(before, after *attempts.Set) {
	for _, now := range offlineScores(after) {
		for turn, was := range offlineScores(before) {
			if was.Judge != now.Judge || was.Digest == now.Digest {
				continue
			}
			e.otherOffline = true
			// Every version passes a copy of the reference.
			if !copiesReference(turn) {
				e.offlineVerdicts = true
				e.judges = true
			}
		}
		return // one version judged all of the later side
	}
}

func copiesReference(turn *eval.Turn) bool {
	return turn.ReferenceReply != nil && turn.Text == *turn.ReferenceReply
}

// misjudgedBefore reports whether an earlier failure may have been a mistake of the older offline rules.
// It then excuses no later failure, unless the reply is the same.
func (p *pair) misjudgedBefore(c laterCheck, earlier *eval.Turn) bool {
	sameReply := func(later *eval.Conversation) bool { return attempts.TurnAt(later, c.firstTurn).Text == earlier.Text }
	return p.edits.offlineVerdicts && c.first.FromReferenceJudge() && !anyOf(p.after.All(), sameReply)
}

func byOfflineJudge(score *eval.Score) bool {
	return score.Judge != "" && score.FromReferenceJudge() && (score.Digest == "" || strings.HasPrefix(score.Digest, offlineDigestPrefix))
}

func offlineScores(side *attempts.Set) iter.Seq2[*eval.Turn, *eval.Score] {
	return func(yield func(*eval.Turn, *eval.Score) bool) {
		for _, c := range side.Attempts {
			for turn, score := range c.AllScores() {
				if byOfflineJudge(score) && score.Value != nil && !yield(attempts.TurnAt(c, turn), score) {
					return
				}
			}
		}
	}
}

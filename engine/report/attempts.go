package report

import (
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/report/internal/stats"
)

// play is every attempt at one script against one target.
type play struct {
	script, target       string
	attempts, confirming []*eval.Conversation
}

type playKey struct{ script, target string }

// playsOf groups a session's conversations, in input order.
func playsOf(s *eval.Session) []*play {
	var plays []*play
	byKey := make(map[playKey]*play, len(s.Suite.Scripts))
	for i := range s.Conversations {
		c := &s.Conversations[i]
		key := playKey{c.Script, c.Target}
		p := byKey[key]
		if p == nil {
			p = &play{script: c.Script, target: c.Target}
			byKey[key], plays = p, append(plays, p)
		}
		if c.Confirming {
			p.confirming = append(p.confirming, c)
		} else {
			p.attempts = append(p.attempts, c)
		}
	}
	return plays
}

// all lists the attempts, the confirming ones last.
func (p *play) all() []*eval.Conversation {
	return append(slices.Clip(p.attempts), p.confirming...)
}

// planned is the play without its confirming attempts.
func (p *play) planned() *play {
	if len(p.confirming) == 0 {
		return p
	}
	return &play{script: p.script, target: p.target, attempts: p.attempts}
}

// trialsOf counts the conversations that passed or failed. Errored and pending ones are neither.
func trialsOf(conversations []*eval.Conversation) stats.Trials {
	var trials stats.Trials
	for _, c := range conversations {
		if decided(c.Status) {
			trials.Add(c.Status == eval.Passed)
		}
	}
	return trials
}

func decided(status eval.Status) bool { return status == eval.Passed || status == eval.Failed }

// targetsOf lists a session's targets in the suite's order.
func targetsOf(s *eval.Session) []string {
	var names []string
	for _, target := range s.Suite.Targets {
		names = append(names, target.Name)
	}
	for i := range s.Conversations {
		if name := s.Conversations[i].Target; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func scriptsByID(s *eval.Session) map[string]*eval.Script {
	scripts := make(map[string]*eval.Script, len(s.Suite.Scripts))
	for i := range s.Suite.Scripts {
		scripts[s.Suite.Scripts[i].ID] = &s.Suite.Scripts[i]
	}
	return scripts
}

// interactionAt is a script's turn, counted from 1, or the zero value where it has none.
func interactionAt(script *eval.Script, turn int) eval.Interaction {
	if script == nil || turn < 1 || turn > len(script.Interactions) {
		return eval.Interaction{}
	}
	return script.Interactions[turn-1]
}

// scoresAt returns a turn's scores, or for turn 0 those of the whole conversation.
func scoresAt(c *eval.Conversation, turn int) []eval.Score {
	switch {
	case turn == 0:
		return c.Scores
	case turn > len(c.Turns):
		return nil
	}
	return c.Turns[turn-1].Scores
}

// isFault reports whether a deciding score failed or errored.
func isFault(score *eval.Score) bool {
	return !score.Advisory && (score.Status == eval.Failed || score.Status == eval.Errored)
}

// isJudged reports whether a judge gave the score, or it is the mean of several among its turn's scores.
func isJudged(score *eval.Score, turnScores []eval.Score) bool {
	return score.Judge != "" || score.FromReferenceJudge() ||
		slices.ContainsFunc(turnScores, func(other eval.Score) bool { return isShareOf(&other, score) })
}

// isShareOf reports whether share is one judge's part in a mean, as judge:offline is in judge.
func isShareOf(share, mean *eval.Score) bool {
	return share.Advisory && strings.HasPrefix(share.Name, mean.Name+":")
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

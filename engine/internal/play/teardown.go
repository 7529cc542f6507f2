package play

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/secret"
	"audition/engine/internal/target"
)

// unclosedListener stores what a teardown needs, in case this process ends before it can send one.
func (p *player) unclosedListener(s *stage) func(eval.Unclosed) {
	if p.stepping { // such a conversation is never resumed
		return nil
	}
	return func(unclosed eval.Unclosed) {
		p.transcript.change(s, func(c *eval.Conversation) { c.Unclosed = secret.In(p.transcript.secrets, &unclosed) })
	}
}

// closeDialogue adds a failure to close to the conversation's scores. Only its first call counts.
func (p *player) closeDialogue(s *stage) {
	if p.closed {
		return
	}
	p.closed = true
	err := p.dialogue.close(s.calls)
	unclosed := p.transcript.snapshot().Unclosed
	if err == nil {
		if unclosed != nil {
			p.transcript.change(s, func(c *eval.Conversation) { c.Unclosed = nil })
		}
		return
	}
	p.transcript.change(s, func(c *eval.Conversation) {
		failure := erroredScore(eval.ScoreTeardown, causeTeardown, err)
		c.Scores = slices.Concat(c.Scores, p.transcript.secrets.Scores([]eval.Score{failure}))
		if c.Status == eval.Passed {
			c.Status = eval.Errored
		}
	})
	if unclosed != nil && s.calls.Err() != nil { // a stopped conversation is in no report
		p.engine.noticeLeftOpen(p.transcript.snapshot().Key, unclosed, p.transcript.secrets.Mask(err.Error()))
	}
}

// tearDown ends a bot's session that an earlier process left open, and reports whether it could. If not, it names it.
func (e *Engine) tearDown(s *stage, script *eval.Script, c *eval.Conversation) bool {
	spec := e.suite.Target(c.Target)
	if spec == nil {
		return false
	}
	last := eval.Request{Script: script}
	if len(c.Turns) > 0 {
		last.Turn = e.Asked(script, c, len(c.Turns)-1)
	}
	err := withinCloseTimeout(s.calls, func(ctx context.Context) error {
		return target.TearDown(ctx, *spec, e.targetEnv(), *c.Unclosed, last)
	})
	if err != nil {
		e.noticeLeftOpen(c.Key, c.Unclosed, e.secrets.Mask(err.Error()))
	}
	return err == nil
}

func (e *Engine) noticeLeftOpen(key eval.Key, unclosed *eval.Unclosed, why string) {
	names := []string{"conversation_id " + unclosed.ConversationID}
	for _, name := range slices.Sorted(maps.Keys(unclosed.Captured)) {
		names = append(names, fmt.Sprintf("%s %s", name, unclosed.Captured[name]))
	}
	e.options.OnNotice(fmt.Sprintf("%s may still hold a session of %s (%s): %s", key.Target, key.Script, strings.Join(names, ", "), why))
}

func isTeardownFailure(score eval.Score) bool {
	return score.Name == eval.ScoreTeardown && score.Cause == causeTeardown
}
